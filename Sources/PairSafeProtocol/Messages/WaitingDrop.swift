import PairSafeCrypto

/// A drop, as its dropper lists it at an opening.
package struct WaitingDrop: Equatable, Sendable {
    package let seal: DropSeal
    /// Of the stored file.
    package let size: Int
    package let date: Int64

    package init(seal: DropSeal, size: Int, date: Int64) {
        self.seal = seal
        self.size = size
        self.date = date
    }

    init(from reader: inout ByteReader, mayBeHybrid: Bool) throws {
        var seal = try DropSeal(id: reader.identifier(), from: &reader)
        if mayBeHybrid { seal.ciphertext = try reader.optional { try $0.bytes(MLKEM.ciphertextSize) } }
        self.init(seal: seal, size: try reader.size(), date: try reader.integer())
    }

    func write(to writer: inout ByteWriter, mayBeHybrid: Bool) {
        writer.identifier(seal.id)
        writer.bytes(seal.bytes)
        if mayBeHybrid { writer.optional(seal.ciphertext) { $0.bytes($1) } }
        writer.size(size)
        writer.integer(date)
    }
}

/// One side's share of the key of the other's drop, wrapped for this connection.
package struct OfferedShare: Equatable, Sendable {
    package let id: ItemID
    private let wrapped: [UInt8]

    package init(_ share: DropShare, of id: ItemID, in session: Session) {
        self.id = id
        wrapped = session.carryKey.wrap(share, header: Label.drop.bytes + id.bytes)
    }

    package init(from reader: inout ByteReader) throws {
        (id, wrapped) = (try reader.identifier(), try reader.bytes(DropShare.wrappedSize))
    }

    package func unwrap(in session: Session) -> DropShare? {
        try? session.carryKey.unwrap(wrapped, header: Label.drop.bytes + id.bytes)
    }

    func write(to writer: inout ByteWriter) {
        writer.identifier(id)
        writer.bytes(wrapped)
    }
}
