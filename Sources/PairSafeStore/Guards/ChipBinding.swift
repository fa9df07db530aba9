import PairSafeCrypto

/// Ties a key file to one TPM: every guess at a passphrase must pass through it.
package struct ChipBinding {
    private static let keyNameSize: Int = 16

    private let keyName: [UInt8]
    /// Tells another chip from a wrong passphrase.
    private let check: [UInt8]

    package init(to hardware: any Hardware) throws {
        keyName = randomBytes(Self.keyNameSize)
        check = try Self.check(of: keyName, on: hardware)
        // Keys that were bound to a chip which answers differently each time would never open again.
        guard try Self.check(of: keyName, on: hardware) == check else { throw StoreError.guarded(.unsteadyChip) }
    }

    init(from reader: inout ByteReader) throws {
        keyName = try reader.bytes(Self.keyNameSize)
        check = try reader.bytes(WrappingKey.size)
    }

    var bytes: [UInt8] { keyName + check }

    func requireSameChip(_ hardware: any Hardware) throws {
        guard try Self.check(of: keyName, on: hardware) == check else { throw StoreError.guarded(.otherChip) }
    }

    /// The stretched passphrase stays here, so what crosses the bus or lingers in libtss2 opens nothing.
    func bind(_ stretched: WrappingKey, on hardware: any Hardware) throws -> WrappingKey {
        let question = AuthenticationKey(deriving: stretched.secret, .chip)
        let parts = [stretched.secret, try hardware.authenticateInChip(question.secret, keyName: keyName)]
        let joined = Secret(count: parts.count * WrappingKey.size) { output in
            for (index, part) in parts.enumerated() {
                let place = UnsafeMutableRawBufferPointer(
                    start: output + index * WrappingKey.size, count: WrappingKey.size)
                part.withBytes { place.copyMemory(from: $0) }
            }
        }
        return WrappingKey(deriving: joined, .bound)
    }

    private static func check(of keyName: [UInt8], on hardware: any Hardware) throws -> [UInt8] {
        let message = Label.chip.bytes.withUnsafeBytes { Secret(copying: $0) }
        return try hardware.authenticateInChip(message, keyName: keyName).withBytes { Array($0) }
    }
}
