extension Unicode.Scalar {
    /// True for characters that steer a terminal, reorder text or cannot be seen.
    package var isHiddenOrControl: Bool {
        if value < 0xa0 { return value < 0x20 || value >= 0x7f }
        return switch properties.generalCategory {
        case .format, .lineSeparator, .paragraphSeparator: true
        default: properties.isDefaultIgnorableCodePoint && !properties.isVariationSelector
        }
    }
}

/// Text that is safe to show anywhere. The escapes are those of `$'...'`, so a name can be typed as it is shown.
package func escapingHiddenCharacters(_ text: String) -> String {
    if text.utf8.allSatisfy({ $0 >= 0x20 && $0 < 0x7f }) { return text }
    var escaped = ""
    for scalar in text.unicodeScalars {
        switch scalar.value {
        case _ where !scalar.isHiddenOrControl: escaped.unicodeScalars.append(scalar)
        case 0x09: escaped += "\\t"
        case 0x0a: escaped += "\\n"
        case 0x0d: escaped += "\\r"
        case ..<0x80: escaped += "\\x" + hexadecimal(scalar.value, digits: 2)
        case ..<0x10000: escaped += "\\u" + hexadecimal(scalar.value, digits: 4)
        default: escaped += "\\U" + hexadecimal(scalar.value, digits: 8)
        }
    }
    return escaped
}

package func hexadecimal(_ number: some BinaryInteger, digits: Int) -> String {
    let text = String(number, radix: 16)
    return String(repeating: "0", count: max(0, digits - text.utf8.count)) + text
}

extension String {
    package var trimmed: String {
        String(drop(while: \.isWhitespace).reversed().drop(while: \.isWhitespace).reversed())
    }
}
