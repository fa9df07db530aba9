import PairSafe
import PairSafeBrowsing

/// A line split into words as a shell would: `'...'`, `"..."`, `$'...'`, `\` and `#`. Nothing is substituted.
struct SplitLine {
    private(set) var words: [Word] = []
    /// True if the line ends inside a word, which completion would continue.
    private(set) var endsInWord: Bool = false
    private var problem: String?
    private var rest: ArraySlice<UInt8>

    /// Takes an unfinished line too.
    init(_ line: [UInt8]) {
        rest = line[...]
        while true {
            rest = rest.drop(while: Self.isSpace)
            guard let first = rest.first, first != UInt8(ascii: "#") else { break }
            words.append(readWord())
            endsInWord = rest.isEmpty
        }
        if words.contains(where: { $0.bytes.contains(0) }) { problem = "The line is too long, or holds a NUL byte." }
    }

    func checkedWords() throws -> [Word] {
        if let problem { throw PairSafeError.usage(problem) }
        return words
    }

    private static func isSpace(_ byte: UInt8) -> Bool { byte == UInt8(ascii: " ") || byte == UInt8(ascii: "\t") }

    private mutating func readWord() -> Word {
        var word = Word(startingAt: rest.startIndex)
        while let byte = rest.first, !Self.isSpace(byte) {
            rest.removeFirst()
            switch Unicode.Scalar(byte) {
            case "'":
                word.append(read(until: byte) { _ in nil }, quoted: true)
            case "\"":
                word.append(read(until: byte, escape: Self.escapeInDoubleQuotes), quoted: true)
            case "$" where rest.first == UInt8(ascii: "'"):
                word.append(read(until: rest.removeFirst(), escape: Self.escapeInDollarQuotes), quoted: true)
            case "\\":
                if rest.isEmpty { problem = "The line ends in a backslash. Write \\\\ for a backslash itself." }
                word.append(rest.popFirst().map { [$0] } ?? [], quoted: true)
            default:
                word.append([byte], quoted: false)
            }
        }
        return word
    }

    /// `escape` takes what follows a backslash, or returns nil to leave the backslash as it is.
    private mutating func read(until quote: UInt8, escape: (inout ArraySlice<UInt8>) -> [UInt8]?) -> [UInt8] {
        var bytes: [UInt8] = []
        while let byte = rest.popFirst() {
            if byte == quote { return bytes }
            bytes += (byte == UInt8(ascii: "\\") ? escape(&rest) : nil) ?? [byte]
        }
        let mark = Unicode.Scalar(quote)
        problem = "A \(mark) is never closed. Write \\\(mark) for the character itself."
        return bytes
    }

    private static func escapeInDoubleQuotes(_ rest: inout ArraySlice<UInt8>) -> [UInt8]? {
        guard let next = rest.first, "\"\\$`".utf8.contains(next) else { return nil }
        return [rest.removeFirst()]
    }

    private static func escapeInDollarQuotes(_ rest: inout ArraySlice<UInt8>) -> [UInt8]? {
        guard let letter = rest.first.map({ Unicode.Scalar($0) }) else { return nil }
        let simple: [Unicode.Scalar: UInt8] = [
            "n": 0x0a, "r": 0x0d, "t": 0x09, "e": 0x1b, "\\": 0x5c, "'": 0x27, "\"": 0x22,
        ]
        if let byte = simple[letter] {
            rest.removeFirst()
            return [byte]
        }
        guard let most = ["x": 2, "u": 4, "U": 8][letter] else { return nil }
        let digits = rest.dropFirst().prefix(most).prefix { Unicode.Scalar($0).properties.isASCIIHexDigit }
        guard let value = UInt32(String(decoding: digits, as: UTF8.self), radix: 16), let scalar = Unicode.Scalar(value)
        else { return nil }
        rest.removeFirst(1 + digits.count)
        return letter == "x" ? [UInt8(value)] : Array(scalar.utf8)
    }
}

/// Printable text that `SplitLine` reads back as exactly these bytes.
func quoted(_ bytes: [UInt8]) -> String {
    guard let text = String(validating: bytes, as: UTF8.self), escapingHiddenCharacters(text) == text else {
        let marks = "\\'".utf8
        let protected = bytes.flatMap { marks.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] }
        return "$'" + escapingHiddenCharacters(readable(protected)) + "'"
    }
    var result = ""
    for scalar in text.unicodeScalars {
        let special = result.isEmpty ? " \\'\"$*?[#~-" : " \\'\"$*?["
        if special.unicodeScalars.contains(scalar) { result += "\\" }
        result.unicodeScalars.append(scalar)
    }
    return result
}
