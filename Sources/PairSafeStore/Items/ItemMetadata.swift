import PairSafeCrypto

/// What an item's list section says.
package struct ItemMetadata: Equatable, Sendable {
    private static let paddingStep: Int = 128
    private static let fileType: UInt8 = 1

    package var name: [UInt8]
    package var size: Int
    package let modifiedSeconds: Int64
    package let modifiedNanoseconds: UInt32
    package let added: Int64
    /// The side of the safe whose person added it.
    package let adder: Side

    package init(
        name: [UInt8], size: Int, modifiedSeconds: Int64, modifiedNanoseconds: UInt32, added: Int64, adder: Side
    ) {
        self.name = name
        self.size = size
        self.modifiedSeconds = modifiedSeconds
        self.modifiedNanoseconds = modifiedNanoseconds
        self.added = added
        self.adder = adder
    }

    package init(parsing plaintext: [UInt8]) throws {
        self = try ByteReader.parse(plaintext[...]) { reader in
            let listing = try ItemMetadata(from: &reader)
            try reader.padding()
            return listing
        }
    }

    init(from reader: inout ByteReader) throws {
        guard try reader.integer(UInt8.self) == Self.fileType else { throw EncodingFault() }
        self.init(
            name: try reader.field(atMost: Limits.pathBytes), size: try reader.size(),
            modifiedSeconds: try reader.integer(), modifiedNanoseconds: try reader.integer(),
            added: try reader.integer(), adder: try reader.code())
        guard size <= Limits.itemBytes, modifiedNanoseconds < 1_000_000_000 else { throw EncodingFault() }
    }

    package var plaintext: [UInt8] {
        ByteWriter.build {
            write(to: &$0)
            $0.pad(toMultipleOf: Self.paddingStep)
        }
    }

    func write(to writer: inout ByteWriter) {
        writer.integer(Self.fileType)
        writer.field(name)
        writer.size(size)
        writer.integer(modifiedSeconds)
        writer.integer(modifiedNanoseconds)
        writer.integer(added)
        writer.code(adder)
    }
}
