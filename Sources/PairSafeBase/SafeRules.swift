package enum SafeKind: UInt8, Sendable {
    /// Both machines compute the safe key while it is open.
    case standard = 1
    /// The halves never leave their machines, and each item's key is asked for.
    case strict = 2
}

/// What two people agree on when they create a safe.
package struct SafeRules: Equatable, Sendable {
    package static let usualReadLimit: UInt32 = 20

    package let kind: SafeKind
    package var allowsExport: Bool
    package let alwaysComparesWords: Bool
    /// In a strict safe: how many items the partner may read in one opening unasked.
    package var readLimit: UInt32 = usualReadLimit
    /// Stored and sent apart from the others, since release 1's layout has no room for it.
    package var isNearby: Bool = false

    package init(kind: SafeKind = .standard, allowsExport: Bool, alwaysComparesWords: Bool) {
        self.kind = kind
        self.allowsExport = allowsExport
        self.alwaysComparesWords = alwaysComparesWords
    }

    package init(from reader: inout ByteReader) throws(EncodingFault) {
        self.init(kind: try reader.code(), allowsExport: try reader.flag(), alwaysComparesWords: try reader.flag())
        readLimit = try reader.integer()
    }

    package func write(to writer: inout ByteWriter) {
        writer.code(kind)
        writer.flag(allowsExport)
        writer.flag(alwaysComparesWords)
        writer.integer(readLimit)
    }
}
