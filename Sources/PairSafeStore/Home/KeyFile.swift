import PairSafeCrypto

/// The root secret under the passphrase. It always has three slots, and an unused one holds random bytes.
package struct KeyFile {
    static let largestSize: Int = 4096
    private static let slotCount: Int = 3
    private static let digestSize: Int = 16
    /// The wrapping key is the Argon2id output itself, bound to no hardware.
    private static let unbound: UInt8 = 0

    private let cost: PassphraseCost
    private let salt: [UInt8]
    private var slots: [[UInt8]]

    package init(root: RootSecret, passphrase: Secret, cost: PassphraseCost) throws {
        self.cost = cost
        salt = randomBytes(PassphraseCost.saltSize)
        slots = (0..<Self.slotCount).map { _ in randomBytes(RootSecret.wrappedSize) }
        try put(root, inSlot: 0, passphrase: passphrase)
    }

    package init(parsing bytes: [UInt8]) throws(StoreError) {
        (cost, salt, slots) = try StoredFile.key.parse(bytes) { reader in
            let cost = PassphraseCost(kibibytes: try reader.integer(), passes: try reader.integer())
            guard cost.isPlausible, try reader.integer(UInt8.self) == Self.unbound else { throw EncodingFault() }
            let salt = try reader.bytes(PassphraseCost.saltSize)
            let slots = try (0..<Self.slotCount).map { _ in try reader.bytes(RootSecret.wrappedSize) }
            // The digest tells rot from a wrong passphrase.
            guard try reader.bytes(Self.digestSize) == Self.digest(of: bytes.dropLast(Self.digestSize)) else {
                throw EncodingFault()
            }
            return (cost, salt, slots)
        }
    }

    package var bytes: [UInt8] {
        let body = header + slots.joined()
        return body + Self.digest(of: body)
    }

    /// One Argon2id run, then every slot, so the time taken does not show which are in use.
    package func open(with passphrase: Secret) throws -> (root: RootSecret, slot: Int) {
        let key = try cost.stretch(passphrase, salt: salt)
        let opened = slots.indices.compactMap { slot -> (RootSecret, Int)? in
            (try? key.unwrap(slots[slot], header: header + [UInt8(slot)])).map { ($0, slot) }
        }
        guard let first = opened.first else { throw StoreError.wrongPassphrase }
        return first
    }

    mutating func put(_ root: RootSecret, inSlot slot: Int, passphrase: Secret) throws {
        slots[slot] = try cost.stretch(passphrase, salt: salt).wrap(root, header: header + [UInt8(slot)])
    }

    private var header: [UInt8] {
        ByteWriter.build {
            $0.bytes(StoredFile.key.prefix)
            $0.integer(cost.kibibytes)
            $0.integer(cost.passes)
            $0.integer(Self.unbound)
            $0.bytes(salt)
        }
    }

    private static func digest(of body: [UInt8]) -> [UInt8] { Array(sha256(body).prefix(digestSize)) }
}
