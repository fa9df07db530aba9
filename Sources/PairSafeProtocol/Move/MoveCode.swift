import PairSafeCrypto

/// The six digits that the new machine shows and the old one asks for.
package struct MoveCode: Equatable, Sendable {
    package let digits: String

    package static func random() -> MoveCode {
        MoveCode(digits: String(String(1_000_000 + randomNumber(below: 1_000_000)).dropFirst()))
    }

    private init(digits: String) { self.digits = digits }

    /// Takes six decimal digits in any script, with any spaces, dashes or dots between them.
    package init?(typed text: String) {
        var digits = ""
        for scalar in text.unicodeScalars {
            let properties = scalar.properties
            if properties.numericType == .decimal, let value = properties.numericValue {
                digits += String(Int(value))
            } else if !(properties.isWhitespace || properties.isDash || properties.generalCategory == .format
                || scalar == ".")
            {
                return nil
            }
        }
        guard digits.count == 6 else { return nil }
        self.digits = digits
    }
}
