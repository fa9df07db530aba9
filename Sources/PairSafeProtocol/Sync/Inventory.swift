import PairSafeCrypto

/// The answer to "here is my fingerprint under this prefix".
package enum Difference: Equatable, Sendable {
    /// All that the answering machine has there; or nothing, if the fingerprints match.
    case entries([SetEntry])
    /// Its fingerprints under the sixteen longer prefixes.
    case branches([Fingerprint])

    init(from reader: inout ByteReader) throws {
        self =
            try reader.flag()
            ? .branches(try (0..<16).map { _ in try Fingerprint(from: &reader) })
            : .entries(try reader.list(atMost: SetEntry.mostPerMessage, SetEntry.init))
    }

    func write(to writer: inout ByteWriter) {
        switch self {
        case .entries(let entries):
            writer.flag(false)
            writer.list(entries) { $1.write(to: &$0) }
        case .branches(let fingerprints):
            writer.flag(true)
            for fingerprint in fingerprints { fingerprint.write(to: &writer) }
        }
    }
}

/// One machine's set at one moment, sorted for comparing.
package struct Inventory: Sendable {
    private static let fewEnoughToList: Int = 32
    private let entries: [SetEntry]

    package init(_ entries: [SetEntry]) { self.entries = entries.sorted { $0.id < $1.id } }

    package func answer(_ prefix: Prefix, theirs: Fingerprint) -> Difference {
        let own = entries(under: prefix)
        if Fingerprint(of: own) == theirs { return .entries([]) }
        // Where the asker lacks half or more, going deeper would save little.
        let limit = theirs.count * 2 <= own.count ? SetEntry.mostPerMessage : Self.fewEnoughToList
        if own.count <= limit || prefix.branches.isEmpty { return .entries(Array(own.prefix(SetEntry.mostPerMessage))) }
        return .branches(prefix.branches.map(fingerprint))
    }

    func fingerprint(under prefix: Prefix) -> Fingerprint { Fingerprint(of: entries(under: prefix)) }

    func entries(under prefix: Prefix) -> ArraySlice<SetEntry> {
        entries[...].run(after: { $0.id.high < prefix.first }, while: { $0.id.high <= prefix.last })
    }
}
