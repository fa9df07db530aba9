import PairSafeCrypto

/// Finds what the other machine has and we lack, for bytes in proportion to the difference. Each side runs its own.
package struct Comparison: Sendable {
    private static let mostOutstanding: Int = 32

    private var asked: Queue<Prefix> = Queue()
    /// A stack, so that going depth first bounds it whatever the other side answers.
    private var toAsk: [(Prefix, Fingerprint)] = []

    package init() {}

    package var isFinished: Bool { asked.isEmpty }

    package mutating func start(own: Fingerprint) -> Message {
        asked.append(.everything)
        return .compare(.everything, own)
    }

    /// `own` is called only if the sets differ widely, so equal sets are never sorted.
    package mutating func receive(
        _ difference: Difference, own: () -> Inventory
    ) throws(ProtocolError) -> (learned: [Entry], questions: [Message]) {
        guard let prefix = asked.popFirst() else { throw .outOfTurn }
        var learned: [Entry] = []
        switch difference {
        case .entries(let entries):
            learned = entries
        case .branches(let fingerprints):
            let inventory = own()
            for (branch, theirs) in zip(prefix.branches, fingerprints) where theirs.count > 0 {
                let ours = inventory.fingerprint(under: branch)
                if ours != theirs { toAsk.append((branch, ours)) }
            }
        }
        var questions: [Message] = []
        while asked.count < Self.mostOutstanding, let (branch, ours) = toAsk.popLast() {
            asked.append(branch)
            questions.append(.compare(branch, ours))
        }
        return (learned, questions)
    }
}
