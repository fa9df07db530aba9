import CZxcvbn
import PairSafe

/// libzxcvbn's view of a passphrase. It leaves copies in the memory that it frees, so it runs only in a confined child,
/// which gets the passphrase through a pipe and ends at once.
package enum PassphraseRating {

    /// About a million million guesses.
    private static let enoughBits: Double = 40

    /// Blocks.
    package static func isEasyToGuess(_ passphrase: Passphrase) throws -> Bool {
        try LastingDecoder(ConfinedDecoder(seconds: 5), job: .rate).answer(
            to: ContentInMemory(terminating: passphrase), limit: 1
        )
        .withBytes { $0.first == 1 }
    }

    /// What the child says of a text that ends in a zero.
    static func answer(for text: UnsafeRawBufferPointer) -> [UInt8] {
        text.last == 0 && ZxcvbnMatch(text.baseAddress?.assumingMemoryBound(to: CChar.self), nil, nil) < enoughBits
            ? [1] : [0]
    }
}
