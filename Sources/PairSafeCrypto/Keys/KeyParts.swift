/// The keys of a strict safe. Each is joined from two parts, and no part says anything of a half or of another part.
extension Half {
    package func part(for purpose: Label, safe: SafeID, epoch: UInt32, item: ItemID) -> KeyPart {
        let message = ByteWriter.build {
            $0.bytes(purpose.bytes)
            $0.identifier(safe)
            $0.integer(epoch)
            $0.identifier(item)
        }
        return KeyPart(authenticating: message, with: secret)
    }
}

extension KeyPart {
    package func key<Other>(joining other: KeyPart, for purpose: Label, item: ItemID) -> Key<Other> {
        Key<Other>(deriving: exclusiveOr(other), salt: item.bytes, purpose)
    }
}

extension ItemID {
    /// Stands in for an item where a key is the whole safe's.
    package static let none: ItemID = ItemID(high: 0, low: 0)
}
