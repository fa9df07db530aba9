import CZxcvbn
import PairSafe

/// libzxcvbn's view of a passphrase. It leaves copies in the memory that it frees, so it runs only in a confined child,
/// which gets the passphrase through a pipe and ends at once.
package enum PassphraseRating {
    static let argument: String = "rate"
    /// About a million million guesses.
    private static let enoughBits: Double = 40

    /// Blocks.
    package static func isEasyToGuess(_ passphrase: Passphrase) throws -> Bool {
        let text = passphrase.withUTF8 { text in
            ContentInMemory(capacity: text.count + 1) { buffer in
                buffer.copyMemory(from: text)
                buffer[text.count] = 0
                return buffer.count
            }
        }
        return try ConfinedDecoder(seconds: 5).run(.decoder(), [argument], on: [text], withLengths: true, limit: 1)
            .withBytes { $0.first == 1 }
    }

    /// What the child says of a text that ends in a zero.
    static func answer(for text: UnsafeRawBufferPointer) -> [UInt8] {
        text.last == 0 && ZxcvbnMatch(text.baseAddress?.assumingMemoryBound(to: CChar.self), nil, nil) < enoughBits
            ? [1] : [0]
    }
}
