/// Finds the secrets that anyone would try first. It reads them in place, and measures no strength beyond that.
package enum Guessability {
    package static let shortestPassphrase: Int = 8
    private static let shortestNumber: Int = 12
    /// From here on, even a pattern is not among the first guesses.
    private static let longEnoughBytes: Int = 64

    private static let runs: [String] = [
        "abcdefghijklmnopqrstuvwxyz", "1234567890", "qwertyuiopasdfghjklzxcvbnm", "qwertzuiopasdfghjklyxcvbnm",
        "azertyuiopqsdfghjklmwxcvbn", "1q2w3e4r5t6y7u8i9o0p", "1qaz2wsx3edc4rfv",
    ]
    /// Letters only: case, digits and punctuation around or between them add too little.
    private static let commonWords: [String] = [
        "password", "passwort", "passwrd", "pssword", "psswrd", "passphrase", "mypassword", "mypassphrase", "pairsafe",
        "iloveyou", "letmein", "welcome", "changeme", "secret", "admin", "qwerty", "abc", "abcd", "test", "trustno",
        "sunshine", "princess", "football", "baseball", "superman", "starwars", "whatever", "computer", "internet",
    ]
    private static let commonPINs: [String] = ["123321", "123654", "147258", "159753", "789456", "102030", "142536"]

    package static func isWeak(passphrase: Secret) -> Bool {
        passphrase.withBytes { text in
            guard text.count < longEnoughBytes else { return false }
            let characters = text.count { $0 & 0xc0 != 0x80 }
            return characters < shortestPassphrase || (text.allSatisfy(isDigit) && characters < shortestNumber)
                || repeats(text, withinBytes: shortestPassphrase - 1) || runs.contains { follows($0, text) }
                || commonWords.contains { spells($0, text) }
        }
    }

    /// For six ASCII digits: 135791, 121212, 123123, 112233, 111222 and their kin.
    package static func isWeak(pin: Secret) -> Bool {
        pin.withBytes { digits in
            func step(at index: Int) -> Int { (Int(digits[index]) - Int(digits[index - 1]) + 10) % 10 }
            let isRun = (2..<digits.count).allSatisfy { step(at: $0) == step(at: 1) }
            let isDoubled = [1, 3, 5].allSatisfy { step(at: $0) == 0 }
            let distinct = digits.indices.count { !digits[..<$0].contains(digits[$0]) }
            return isRun || isDoubled || distinct <= 2 || repeats(digits, withinBytes: 3)
                || commonPINs.contains { digits.elementsEqual($0.utf8) }
        }
    }

    private static func repeats(_ text: UnsafeRawBufferPointer, withinBytes longest: Int) -> Bool {
        (1...longest).contains { period in
            2 * period <= text.count && (period..<text.count).allSatisfy { text[$0] == text[$0 - period] }
        }
    }

    /// True if the text walks along `run`, either way and round its end.
    private static func follows(_ run: String, _ text: UnsafeRawBufferPointer) -> Bool {
        [Array(run.utf8), run.utf8.reversed()].contains { keys in
            keys.indices.contains { start in
                text.indices.allSatisfy { lowered(text[$0]) == keys[(start + $0) % keys.count] }
            }
        }
    }

    private static func spells(_ word: String, _ text: UnsafeRawBufferPointer) -> Bool {
        let letters = text.lazy.map(lowered).filter { $0 >= 0x80 || (0x61...0x7a).contains($0) }
        guard text.count - letters.count < shortestPassphrase else { return false }
        return letters.elementsEqual(word.utf8) || letters.elementsEqual((word + word).utf8)
    }

    package static func isDigit(_ byte: UInt8) -> Bool { (0x30...0x39).contains(byte) }
    private static func lowered(_ byte: UInt8) -> UInt8 { (0x41...0x5a).contains(byte) ? byte + 0x20 : byte }
}
