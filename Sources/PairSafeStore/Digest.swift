import PairSafeCrypto

/// SHA-256 cut short. It needs no key, so it tells rot from a wrong secret.
enum Digest {
    static let size: Int = 16

    static func of(_ bytes: [UInt8]) -> [UInt8] { Array(sha256(bytes).prefix(size)) }
}
