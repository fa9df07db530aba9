package enum CryptoError: Error, Equatable {
    /// Sealed bytes were altered, or sealed under another key.
    case notAuthentic
    /// A public key or share is malformed, or would force a known result.
    case weakPublicKey
    /// Argon2id could not have the memory that it needs.
    case outOfMemory
}
