import PairSafeCrypto

/// Six digits in guarded memory. Like a passphrase, it cannot be printed and is wiped with its last copy.
public struct PIN: Sendable {
    /// How many a person may type after one passphrase.
    package static let attempts: Int = 3
    private static let digits: Int = 6
    let secret: Secret

    /// Takes the digits as they were read, by any of `Passphrase`'s initializers.
    public init(_ text: Passphrase) throws {
        guard text.secret.withBytes({ $0.count == Self.digits && $0.allSatisfy(Guessability.isDigit) }) else {
            throw PairSafeError(.usage, "bad-pin", "A PIN has six digits.")
        }
        secret = text.secret
    }

    /// Throws for a run or a repeat, as setting it would.
    public func checkStrength() throws {
        guard Guessability.isWeak(pin: secret) else { return }
        throw PairSafeError(
            .usage, "weak-pin", "That PIN is too easy to guess. Choose one that is no run, repeat or common pattern.")
    }
}

/// Gives the PIN when an unlock needs one, and is told how many wrong ones it has just given. Nil gives up.
public typealias PINSource = @Sendable (_ wrongPINs: Int) async throws -> PIN?
