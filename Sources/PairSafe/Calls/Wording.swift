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

func counted(_ count: Int, _ noun: String) -> String { "\(count) \(noun)\(count == 1 ? "" : "s")" }

/// Rounded up, so that it can say how much room is needed.
func sized(_ bytes: Int) -> String {
    guard let unit = (1...4).last(where: { bytes >= 1 << (10 * $0) }) else { return counted(bytes, "byte") }
    let tenths = Int((Double(bytes) * 10 / Double(1 << (10 * unit))).rounded(.up))
    return "\(tenths / 10).\(tenths % 10) \(["KiB", "MiB", "GiB", "TiB"][unit - 1])"
}

/// Some of `count` things by name, and the rest by number.
func listed(_ names: [String], of count: Int) -> String {
    guard !names.isEmpty else { return counted(count, "item") }
    return names.joined(separator: ", ") + (count > names.count ? " and \(count - names.count) more" : "")
}
