/// One of the two random shares whose XOR is a drop's key.
package typealias DropShare = Key<DropSeal>

/// What makes a drop take both halves to read: a share of its key boxed to each, under its dropper's signature.
package struct DropSeal: Equatable, Sendable {
    package static let size: Int = 2 * boxSize + SigningKey.signatureSize
    private static let boxSize: Int = Label.drop.bytes.count + 32 + DropShare.size + AgreementKey.boxOverhead

    package let id: ItemID
    package let bytes: [UInt8]

    package init(id: ItemID, from reader: inout ByteReader) throws(EncodingFault) {
        self.id = id
        bytes = try reader.bytes(Self.size)
    }

    private init(id: ItemID, bytes: [UInt8]) {
        self.id = id
        self.bytes = bytes
    }

    /// A new drop by `side`, and its key.
    package static func make(by side: Side, half: Half, safe: SafeID, epoch: Epoch) throws -> (DropSeal, SafeKey) {
        let drawn = ItemID.random()
        let id = ItemID(high: drawn.high, low: drawn.low & ~1 | (side == .responder ? 1 : 0))
        let shares: [DropShare] = [.random(), .random()]
        let keys = side == .initiator ? [epoch.own, epoch.partner] : [epoch.partner, epoch.own]
        let boxes = try zip(keys, shares).flatMap { try $0.drop.box($1.secret.behind(context(safe, id))) }
        let signature = half.holderKey(of: safe).sign(context(safe, id) + epoch.tag.bytes + boxes)
        return (DropSeal(id: id, bytes: boxes + signature), shares[0].joined(with: shares[1]))
    }

    /// The ID says whose a drop is, so that this is known before the drop is fetched.
    package static func dropper(of id: ItemID) -> Side { id.low & 1 == 0 ? .initiator : .responder }

    /// An ID that only the dropper can work out, and which they remove together with the drop. A restored machine
    /// thus learns from the partner what it had accepted or discarded, yet the partner can make up no such news.
    package static func receipt(for id: ItemID, half: Half) -> ItemID {
        let drawn = ItemID(itemFrom: hmac(key: AuthenticationKey(deriving: half.secret, .receipt).secret, id.bytes))
        return ItemID(high: drawn.high, low: drawn.low & ~1 | id.low & 1)
    }

    /// The share of `side`, whose half and epoch these are. Nil unless the dropper made this seal for this drop.
    package func share(of side: Side, half: Half, safe: SafeID, epoch: Epoch) -> DropShare? {
        let (boxes, context) = (bytes.prefix(2 * Self.boxSize), Self.context(safe, id))
        let signer = Self.dropper(of: id) == side ? epoch.own : epoch.partner
        let box = side == .initiator ? boxes.prefix(Self.boxSize) : boxes.suffix(Self.boxSize)
        // The ID inside the box keeps anyone from passing off the other's drop as their own, to learn its share.
        guard signer.holder.verifies(Array(bytes.dropFirst(boxes.count)), of: context + epoch.tag.bytes + boxes),
            let opened = try? half.dropKey(of: safe).unbox(Array(box)), opened.withBytes({ $0.starts(with: context) })
        else { return nil }
        return DropShare(opened.slice(context.count..<opened.count))
    }

    private static func context(_ safe: SafeID, _ id: ItemID) -> [UInt8] { Label.drop.bytes + safe.bytes + id.bytes }
}

extension DropShare {
    package func joined(with other: DropShare) -> SafeKey { SafeKey(exclusiveOr(other)) }
}

extension Secret {
    /// These bytes after `context`, without leaving guarded memory.
    package func behind(_ context: [UInt8]) -> Secret {
        Secret(count: context.count + count) { output in
            output.update(from: context, count: context.count)
            withPointer { (output + context.count).update(from: $0, count: count) }
        }
    }
}
