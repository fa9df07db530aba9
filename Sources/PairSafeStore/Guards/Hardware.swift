import PairSafeCrypto
import PairSafeSystem

/// What the guards need of the computer itself. The simulation makes it up, and counts the slow hashes.
package protocol Hardware: Sendable {
    var boot: Boot { get }
    func stretch(_ secret: Secret, salt: [UInt8], cost: PassphraseCost) throws -> WrappingKey
    func authenticateInChip(_ message: Secret, keyName: [UInt8]) throws -> Secret
}

package struct LocalHardware: Hardware {
    package init() {}

    package var boot: Boot { .current }

    package func stretch(_ secret: Secret, salt: [UInt8], cost: PassphraseCost) throws -> WrappingKey {
        try cost.stretch(secret, salt: salt)
    }

    package func authenticateInChip(_ message: Secret, keyName: [UInt8]) throws -> Secret {
        do {
            return try Secret(count: WrappingKey.size) { result in
                try message.withBytes { try TPM.authenticate($0, keyName: keyName, into: result) }
            }
        } catch let fault as TPM.Fault {
            throw StoreError.guarded(.chip(fault))
        }
    }
}
