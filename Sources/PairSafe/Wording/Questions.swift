import PairSafeProtocol

extension Question {
    /// What a question is about, for a front end that shows more than the sentence.
    package struct Subject: Equatable, Sendable {
        package struct Member: Equatable, Sendable {
            package let id: String
            /// As the sentence gives it. A drop has none.
            package let name: [UInt8]
            /// Nil if this machine does not know it.
            package let size: Int?
        }

        /// The first few, as this machine's own files describe them.
        package var members: [Member] = []
        package var count: Int = 0
        /// Of all of them, where known. For an export this is the partner's word.
        package var bytes: Int?

        fileprivate var names: String { listed(members.map { readable($0.name) }, of: count) }
        /// The count comes last, where no name can hide it.
        fileprivate var allow: String { count == 1 ? "Allow it?" : "Allow all \(count)?" }
    }

    private static let rekeyWarning: String =
        "Every old copy of either half stops working, backups included: make new ones."

    static let rekey: Question = Question(.rekey, "Replace both halves? \(rekeyWarning)")

    init(_ request: Request, by partner: String, about subject: Subject?) {
        let (names, allow) = (subject?.names ?? "", subject?.allow ?? "Allow it?")
        let (topic, wish): (Topic, String) =
            switch request {
            case .export(_, let bytes, _): (.export, "export \(names) (\(byteCount(bytes))). \(allow)")
            case .mount: (.mount, "mount the safe, so that any program there can read and copy every item. \(allow)")
            case .read: (.read, "read \(names). \(allow)")
            case .raiseReadLimit(let limit):
                (.policy, "let each of you read \(counted(Int(limit), "item")) unasked at an opening. \(allow)")
            case .revive: (.restore, "read removed items and add them again; a no deletes them: \(names). \(allow)")
            case .allowExport: (.policy, "turn export on in this safe. \(allow)")
            case .endNearby: (.policy, "let this safe open from anywhere, not only nearby. \(allow)")
            case .rekey: (.rekey, "rekey. \(Self.rekeyWarning) Go ahead?")
            }
        self.init(topic, "\(partner) wants to \(wish)", isPartnersRequest: true, about: subject)
    }

    init(accepting drops: [Drop], with partner: String) {
        let (own, bytes) = (drops.count(where: \.isMine), drops.reduce(0) { $0 + $1.size })
        let whose = [(own, "you"), (drops.count - own, partner)].filter { $0.0 > 0 }.map {
            "\(counted($0, "file")) from \($1)"
        }
        let members = drops.map { Subject.Member(id: $0.id, name: [], size: $0.size) }
        self.init(
            .inbox, "The inbox holds \(whose.joined(separator: " and ")) (\(byteCount(bytes))). Accept into the safe?",
            isPartnersRequest: true, about: Subject(members: members, count: drops.count, bytes: bytes))
    }

    init(recovering subject: Subject) {
        self.init(.restore, "Add these removed items from your backup again: \(subject.names)?", about: subject)
    }
}
