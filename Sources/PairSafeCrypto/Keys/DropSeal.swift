/// One of the two random shares whose XOR is a drop's key.
package typealias DropShare = Key<DropSeal>

/// What makes a drop take both halves to read: a share of its key sealed for each, under its dropper's signature.
package struct DropSeal: Equatable, Sendable {
    package static let size: Int = 2 * boxSize + SigningKey.signatureSize
    private static let boxSize: Int = Label.drop.bytes.count + 32 + DropShare.size + AgreementKey.boxOverhead

    package let id: ItemID
    package let bytes: [UInt8]
    /// In a hybrid drop, this gives the mask over the share of the dropper's partner.
    package var ciphertext: [UInt8]?

    package init(id: ItemID, from reader: inout ByteReader) throws(EncodingFault) {
        self.init(id: id, bytes: try reader.bytes(Self.size), ciphertext: nil)
    }

    /// From the last bytes before the checksum of one of our own drops. Only the signature tells the two forms apart.
    package init?(id: ItemID, ending tail: [UInt8], safe: SafeID, epoch: Epoch) {
        guard tail.count >= Self.size else { return nil }
        self.init(id: id, bytes: tail.suffix(Self.size), ciphertext: nil)
        if isSigned(by: epoch.own, safe: safe, epoch: epoch) { return }
        ciphertext = tail.dropLast(Self.size).suffix(MLKEM.ciphertextSize)
        guard isSigned(by: epoch.own, safe: safe, epoch: epoch) else { return nil }
    }

    private init(id: ItemID, bytes: [UInt8], ciphertext: [UInt8]?) {
        (self.id, self.bytes, self.ciphertext) = (id, bytes, ciphertext)
    }

    /// What stands between the drop's last chunk and its checksum.
    package var trailer: [UInt8] { (ciphertext ?? []) + bytes }

    /// A new drop by `side`, and its key. It is hybrid if the partner's ML-KEM key is given.
    package static func make(
        by side: Side, half: Half, safe: SafeID, epoch: Epoch, hybridKey: EncapsulationKey? = nil
    ) throws -> (DropSeal, SafeKey) {
        let drawn = ItemID.random()
        let id = ItemID(high: drawn.high, low: drawn.low & ~1 | (side == .responder ? 1 : 0))
        let (own, theirs, context) = (DropShare.random(), DropShare.random(), context(safe, id))
        let encapsulated = try hybridKey?.encapsulate()
        // The padding gives it the size of a box, which is what release 1 expects there.
        let ownBox = ownKey(half, safe).wrap(own, header: context) + randomBytes(boxSize - DropShare.wrappedSize)
        let masked = encapsulated.map { mask(theirs, with: $0.secret, context: context) } ?? theirs
        let theirBox = try epoch.partner.drop.box(masked.secret.behind(context))
        let boxes = side == .initiator ? ownBox + theirBox : theirBox + ownBox
        let signature = half.holderKey(of: safe).sign(
            context + epoch.tag.bytes + boxes + (encapsulated?.ciphertext ?? []))
        return (
            DropSeal(id: id, bytes: boxes + signature, ciphertext: encapsulated?.ciphertext), own.joined(with: theirs)
        )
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
        let (isOurs, context) = (Self.dropper(of: id) == side, Self.context(safe, id))
        guard isSigned(by: isOurs ? epoch.own : epoch.partner, safe: safe, epoch: epoch) else { return nil }
        if isOurs, let share = droppersShare(half: half, safe: safe) { return share }
        // Release 1 boxed its own share too. The ID inside the box keeps anyone from passing off the other's drop as
        // their own, to learn its share.
        guard let opened = try? half.dropKey(of: safe).unbox(box(of: side)),
            opened.withBytes({ $0.starts(with: context) })
        else { return nil }
        let share = DropShare(opened.slice(context.count..<opened.count))
        guard let ciphertext else { return share }
        return try? Self.mask(share, with: half.hybridDropKey(of: safe).decapsulate(ciphertext), context: context)
    }

    /// Nil in a drop that release 1 made, which is also the only kind that it can take in.
    package func droppersShare(half: Half, safe: SafeID) -> DropShare? {
        let wrapped = Array(box(of: Self.dropper(of: id)).prefix(DropShare.wrappedSize))
        return try? Self.ownKey(half, safe).unwrap(wrapped, header: Self.context(safe, id))
    }

    private func box(of side: Side) -> [UInt8] {
        Array(side == .initiator ? boxes.prefix(Self.boxSize) : boxes.suffix(Self.boxSize))
    }

    private var boxes: ArraySlice<UInt8> { bytes.prefix(2 * Self.boxSize) }

    private func isSigned(by signer: HalfPublicKeys, safe: SafeID, epoch: Epoch) -> Bool {
        signer.holder.verifies(
            bytes.suffix(SigningKey.signatureSize),
            of: Self.context(safe, id) + epoch.tag.bytes + boxes + (ciphertext ?? []))
    }

    private static func ownKey(_ half: Half, _ safe: SafeID) -> WrappingKey {
        WrappingKey(deriving: half.secret, salt: safe.bytes, .ownShare)
    }

    /// Puts the mask on, or takes it off.
    private static func mask(_ share: DropShare, with secret: Secret, context: [UInt8]) -> DropShare {
        DropShare(share.exclusiveOr(DropShare(deriving: secret, salt: context, .dropMask)))
    }

    private static func context(_ safe: SafeID, _ id: ItemID) -> [UInt8] { Label.drop.bytes + safe.bytes + id.bytes }
}

extension DropShare {
    package func joined(with other: DropShare) -> SafeKey { SafeKey(exclusiveOr(other)) }
}
