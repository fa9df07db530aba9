import PairSafeCrypto

/// What a move would bring, without any secret, so that the new machine can refuse before anything changes.
package struct MoveOffer: Equatable, Sendable {
    package struct Safe: Equatable, Sendable {
        package let id: SafeID
        /// Which of the two halves is on offer.
        package let side: Side

        package init(id: SafeID, side: Side) {
            self.id = id
            self.side = side
        }
    }

    package let safes: [Safe]
    /// For each partner, the identity keys of their links.
    package let partners: [[PublicKey]]

    package init(safes: [Safe], partners: [[PublicKey]]) {
        self.safes = safes
        self.partners = partners
    }

    init(from reader: inout ByteReader) throws {
        safes = try reader.list(atMost: Limits.safes) { Safe(id: try $0.identifier(), side: try $0.code()) }
        partners = try reader.list(atMost: Limits.partners) {
            try $0.list(atMost: Limits.linksPerPartner, PublicKey.init)
        }
    }

    func write(to writer: inout ByteWriter) {
        writer.list(safes) { writer, safe in
            writer.identifier(safe.id)
            writer.code(safe.side)
        }
        writer.list(partners) { $0.list($1) { $0.bytes($1.bytes) } }
    }
}

extension Session {
    /// Binds a half that is being moved to its safe and epoch.
    package func moveHeader(safe: SafeID, epoch: Epoch) -> [UInt8] { Label.move.bytes + safe.bytes + epoch.tag.bytes }
}
