/// The public keys that derive from one half.
package struct HalfPublicKeys: Equatable, Sendable {
    package let holder: PublicKey
    package let drop: PublicKey

    init(holder: PublicKey, drop: PublicKey) {
        self.holder = holder
        self.drop = drop
    }

    package init(from reader: inout ByteReader) throws(EncodingFault) {
        self.init(holder: try PublicKey(from: &reader), drop: try PublicKey(from: &reader))
    }

    package func write(to writer: inout ByteWriter) { writer.bytes(holder.bytes + drop.bytes) }
}

package typealias EpochTag = Identifier<Epoch>

/// What a machine records of one pair of halves. None of it is secret.
package struct Epoch: Equatable, Sendable {
    package let number: UInt32
    package let own: HalfPublicKeys
    package let partner: HalfPublicKeys
    package let check: [UInt8]
    /// The safe keys of epochs 0 up to this one, wrapped under this one's.
    package let earlierKeys: [[UInt8]]
    /// In a strict safe, this machine's own halves of those epochs, wrapped likewise.
    package let earlierHalves: [[UInt8]]
    /// Nil unless these halves last met on a hybrid connection. The safe's record stores it, after its epochs.
    package var partnersHybridKey: EncapsulationKey?

    package init(
        own: HalfPublicKeys, partner: HalfPublicKeys, key: SafeKey, earlier: [SafeKey], earlierHalves: [Half] = []
    ) {
        number = UInt32(earlier.count)
        self.own = own
        self.partner = partner
        check = key.check
        earlierKeys = key.wrapEarlier(earlier)
        self.earlierHalves = key.wrapEarlier(earlierHalves)
    }

    package init(from reader: inout ByteReader) throws {
        own = try HalfPublicKeys(from: &reader)
        partner = try HalfPublicKeys(from: &reader)
        check = try reader.bytes(32)
        earlierKeys = try reader.list(atMost: Limits.rekeys) { try $0.bytes(SafeKey.wrappedSize) }
        earlierHalves = try reader.list(atMost: earlierKeys.count) { try $0.bytes(Half.wrappedSize) }
        number = UInt32(earlierKeys.count)
    }

    package func write(to writer: inout ByteWriter) {
        own.write(to: &writer)
        partner.write(to: &writer)
        writer.bytes(check)
        writer.list(earlierKeys) { $0.bytes($1) }
        writer.list(earlierHalves) { $0.bytes($1) }
    }

    /// The same on both machines, and different for two attempts at one epoch number.
    package var tag: EpochTag {
        let holders = [own.holder.bytes, partner.holder.bytes].sorted { $0.precedes($1) }
        return EpochTag(prefixOf: sha256(holders[0] + holders[1]))
    }
}
