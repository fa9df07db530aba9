import PairSafeCrypto
import PairSafeSystem
import PairSafeWordlist

/// A passphrase in guarded memory, composed to NFC. It cannot be printed, and is wiped with its last copy.
public struct Passphrase: Sendable {
    private static let generatedWords: Int = 8
    let secret: Secret

    /// Takes UTF-8, or UTF-16 behind a byte-order mark. Blanks at both ends are dropped; inner spaces count.
    public init(bytes: UnsafeRawBufferPointer) throws {
        do {
            secret = try PassphraseText.normalise(bytes)
        } catch {
            let message: String =
                switch error {
                case .empty: "The passphrase is empty."
                case .tooLong: "The limit is 1,024 bytes a passphrase."
                case .severalLines: "A passphrase is one line, and this has several."
                case .notText: "The passphrase is not UTF-8 text. Save or type it as UTF-8."
                }
            throw PairSafeError(.usage, error == .empty ? "empty-passphrase" : "bad-passphrase", message)
        }
    }

    /// Reads a file or a pipe to its end.
    public init(contentsOfFile path: [UInt8]) throws {
        do {
            try self.init(readingFrom: Folder.current.openStream(path), isOneLine: false)
        } catch let error as SystemError {
            throw PairSafeError(.failed, "unreadable-secret", "Cannot read \(readable(path)): \(error).")
        }
    }

    /// Reads one line and nothing beyond it, waiting as long as that takes.
    public init(lineFrom descriptor: Int32) throws {
        do {
            try self.init(readingFrom: File(duplicating: descriptor), isOneLine: true)
        } catch let error as SystemError {
            throw PairSafeError(.failed, "unreadable-secret", "Cannot read the passphrase: \(error).")
        }
    }

    private init(readingFrom file: File, isOneLine: Bool) throws {
        let input = try file.readSecret(atMost: PassphraseText.mostInputBytes + 1, isOneLine: isOneLine)
        self = try input.withBytes { try Passphrase(bytes: $0) }
    }

    private init(secret: Secret) { self.secret = secret }

    /// Eight random words, which is 64 bits.
    public static func generate() -> Passphrase {
        var count = 0
        let text = Secret(count: PassphraseText.mostBytes) { bytes in
            for _ in 0..<generatedWords {
                for byte in Wordlist.words[Int(randomNumber(below: UInt32(Wordlist.words.count)))].utf8 {
                    bytes[count] = byte
                    count += 1
                }
                bytes[count] = 0x20
                count += 1
            }
        }
        return Passphrase(secret: text.slice(0..<(count - 1)))
    }

    /// Throws for one that anyone would try first, as setting it would. Passing does not make it strong.
    public func checkStrength() throws {
        guard Guessability.isWeak(passphrase: secret) else { return }
        throw PairSafeError(
            .usage, "weak-passphrase",
            "That passphrase is too easy to guess. Take at least \(Guessability.shortestPassphrase) characters that "
                + "are no run, repeat or common password; several words are best.")
    }

    /// Compares in constant time.
    public func matches(_ other: Passphrase) -> Bool { secret.equals(other.secret) }

    /// Lends the bytes, to show a generated passphrase. The pointer must not outlive `body`.
    public func withUTF8<Value>(_ body: (UnsafeRawBufferPointer) throws -> Value) rethrows -> Value {
        try secret.withBytes(body)
    }
}
