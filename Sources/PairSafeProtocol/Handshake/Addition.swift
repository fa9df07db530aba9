import PairSafeCrypto

/// Something that a program can do beyond the extended handshake itself. A number is never given out twice.
package enum Feature: UInt16, CaseIterable, Sendable {
    case mlKEM = 1
    case nearby = 2
    case importMemory = 3
    case idleNews = 4
    case oneQuestion = 5
    case lookTogether = 6
}

/// What one side adds to the extended handshake: its features, each with a value.
package struct Addition: Equatable, Sendable {
    package static let lengthSize: Int = 2
    package static let mostBytes: Int = 8192
    private static let mostFeatures: Int = 64

    /// With their length, and with any feature that we do not know.
    package let bytes: [UInt8]
    package let values: [Feature: [UInt8]]

    package init(_ values: [Feature: [UInt8]]) {
        let list = ByteWriter.build { writer in
            writer.list(values.sorted { $0.key.rawValue < $1.key.rawValue }) { writer, entry in
                writer.integer(entry.key.rawValue)
                writer.field(entry.value)
            }
        }
        bytes = ByteWriter.build { $0.field(list) }
        self.values = values
    }

    package init(parsing input: ArraySlice<UInt8>) throws(ProtocolError) {
        let entries = try? ByteReader.parse(input) { outer in
            try ByteReader.parse(outer.field(atMost: Self.mostBytes)[...]) { reader in
                try reader.list(atMost: Self.mostFeatures) {
                    (code: try $0.integer(UInt16.self), value: try $0.field(atMost: Self.mostBytes))
                }
            }
        }
        guard let entries, zip(entries, entries.dropFirst()).allSatisfy({ $0.code < $1.code }) else { throw .malformed }
        bytes = Array(input)
        values = Dictionary(
            uniqueKeysWithValues: entries.compactMap { code, value in Feature(rawValue: code).map { ($0, value) } })
        guard values.allSatisfy({ $0 == .mlKEM || $1.isEmpty }) else { throw .malformed }
    }
}
