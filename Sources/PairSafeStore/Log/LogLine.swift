import PairSafeCrypto

/// One thing that happened in an open safe, as this machine saw it.
package struct LogLine: Equatable, Sendable {
    package enum Action: UInt8, Sendable {
        case opened = 1
        case added, read, exported, mounted, removed, rekeyed, renamed, trashed, restored
        /// These three are refusals. The side is the one that was asked, or for `forbidden` the one that asked.
        case declined, unanswered, forbidden
        case ruleChanged, discarded

        /// Release 1 passes over the rest of a block from the first line that it does not know.
        var isKnownToRelease1: Bool { rawValue <= Self.restored.rawValue }
        fileprivate var hasMatter: Bool { [.declined, .unanswered, .forbidden, .ruleChanged].contains(self) }
    }

    /// What was asked for, or what a rule became.
    package enum Matter: Equatable, Sendable {
        case export, mount, read, rekey, revival
        case exportRule(isOn: Bool)
        case nearbyRule(isOn: Bool)
        case readLimit(UInt32)

        fileprivate init(from reader: inout ByteReader) throws {
            switch try reader.integer(UInt8.self) {
            case 1: self = .export
            case 2: self = .mount
            case 3: self = .read
            case 4: self = .rekey
            case 5: self = .revival
            case 6: self = .exportRule(isOn: try reader.flag())
            case 7: self = .nearbyRule(isOn: try reader.flag())
            case 8: self = .readLimit(try reader.integer())
            default: throw EncodingFault()
            }
        }

        fileprivate var bytes: [UInt8] {
            switch self {
            case .export: [1]
            case .mount: [2]
            case .read: [3]
            case .rekey: [4]
            case .revival: [5]
            case .exportRule(let isOn): [6, isOn ? 1 : 0]
            case .nearbyRule(let isOn): [7, isOn ? 1 : 0]
            case .readLimit(let limit): [8] + ByteWriter.build { $0.integer(limit) }
            }
        }
    }

    package let date: Int64
    package let action: Action
    /// The side of the safe whose person did it; nil for both.
    package let side: Side?
    package let item: ItemID
    package let name: [UInt8]
    /// More than 1 where the partner named only some of the items.
    package let count: Int
    /// Set in a refusal and in a change of rule, and in no other line.
    package private(set) var matter: Matter?

    package init(
        date: Int64, _ action: Action, by side: Side?, item: ItemID = .none, name: [UInt8] = [], count: Int = 1,
        about matter: Matter? = nil
    ) {
        self.date = date
        self.action = action
        self.side = side
        self.item = item
        self.name = Array(name.prefix(Limits.pathBytes))
        self.count = count
        self.matter = matter
    }

    package init(from reader: inout ByteReader) throws {
        self.init(
            date: try reader.integer(), try reader.code(), by: try reader.optional { try $0.code() },
            item: try reader.identifier(), name: try reader.field(atMost: Limits.pathBytes), count: try reader.size())
        if action.hasMatter { matter = try Matter(from: &reader) }
    }

    func write(to writer: inout ByteWriter) {
        writer.integer(date)
        writer.code(action)
        writer.optional(side) { $0.code($1) }
        writer.identifier(item)
        writer.field(name)
        writer.size(count)
        writer.bytes(matter?.bytes ?? [])
    }
}
