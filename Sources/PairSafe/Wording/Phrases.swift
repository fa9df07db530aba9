import PairSafeBase

/// A name that is bytes, as text: UTF-8 stays as it is, and any other byte becomes `\xNN`. Control codes stay too.
package func readable(_ name: [UInt8]) -> String {
    if let text = String(validating: name, as: UTF8.self) { return text }
    var (text, rest) = ("", name[...])
    while let first = rest.first {
        let scalar = (1...4).lazy.compactMap { String(validating: rest.prefix($0), as: UTF8.self) }.first
        text += scalar ?? "\\x" + String(first, radix: 16)
        rest = rest.dropFirst(scalar?.utf8.count ?? 1)
    }
    return text
}

/// "1 item", "2 items".
package func counted(_ count: Int, _ noun: String) -> String { "\(count) \(noun)\(count == 1 ? "" : "s")" }

/// "512 B", "4.2 MB", "98 MB".
package func byteCount(_ bytes: Int) -> String {
    if bytes < 1_000 { return "\(bytes) B" }
    var (amount, unit) = (Double(bytes) / 1_000, 0)
    while amount >= 999.5 { (amount, unit) = (amount / 1_000, unit + 1) }
    let tenths = Int((amount * 10).rounded())
    let number = tenths < 100 ? "\(tenths / 10).\(tenths % 10)" : "\(Int(amount.rounded()))"
    return "\(number) \(["kB", "MB", "GB", "TB", "PB", "EB"][unit])"
}

/// Some of `count` things by name, and the rest by number.
package func listed(_ names: [String], of count: Int) -> String {
    guard !names.isEmpty else { return counted(count, "item") }
    return names.map(brief).joined(separator: ", ") + (count > names.count ? " and \(count - names.count) more" : "")
}

/// The partner chooses names, and a long one could push the rest of a question off the screen.
private func brief(_ name: String) -> String {
    let bytes = Array(name.split(whereSeparator: \.isWhitespace).joined(separator: " ").utf8)
    guard bytes.count > 64 else { return String(decoding: bytes, as: UTF8.self) }
    return String(decoding: bytes.prefix(20) + "...".utf8 + bytes.suffix(40), as: UTF8.self)
}

extension String {
    /// True if a person would take the two for one name: they differ at most in case, and in the blanks around words.
    package func isSpelledLike(_ other: String) -> Bool {
        lowercased().split(whereSeparator: \.isWhitespace) == other.lowercased().split(whereSeparator: \.isWhitespace)
    }
}

func checkPersonOrSafeName(_ name: String) throws {
    guard !name.allSatisfy(\.isWhitespace), name.utf8.count <= Limits.nameBytes else {
        throw PairSafeError(
            .usage, "bad-name", "A name has from 1 to \(Limits.nameBytes) bytes, and is not all spaces.")
    }
}
