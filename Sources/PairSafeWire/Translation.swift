import CGettext
import Glibc

package enum Translation {
    package static let domain: String = "pairsafe-desktop"

    /// The folder of this program, with a final slash.
    package static let programFolder: String = {
        guard let path = realpath("/proc/self/exe", nil) else { return "/usr/bin/" }
        defer { free(path) }
        return String(String(cString: path).reversed().drop { $0 != "/" }.reversed())
    }()

    /// Translations lie in `share/locale` beside the program's folder.
    package static func begin() {
        for category in [LC_MESSAGES, LC_TIME, LC_CTYPE] { setlocale(category, "") }
        bindtextdomain(domain, programFolder + "../share/locale")
        bind_textdomain_codeset(domain, "UTF-8")
    }

    /// Puts the values in the places of `%s`, in order, or of `%2$s`. A value is never taken for a pattern.
    static func fill(_ pattern: String, with values: [String]) -> String {
        var (text, rest, next) = ("", pattern[...], 0)
        while let mark = rest.firstIndex(of: "%") {
            text += rest[..<mark]
            rest = rest[mark...].dropFirst()
            let place =
                rest.dropFirst().hasPrefix("$s")
                ? rest.first?.wholeNumberValue.map { $0 - 1 } : rest.first == "s" ? next : nil
            guard let place, values.indices.contains(place) else {
                text += "%"
                continue
            }
            (text, rest, next) = (text + values[place], rest.dropFirst(rest.first == "s" ? 1 : 3), next + 1)
        }
        return text + rest
    }
}

package func tr(_ pattern: String, _ values: String...) -> String {
    Translation.fill(pattern.withCString { String(cString: dgettext(Translation.domain, $0)) }, with: values)
}

/// The count is the first value.
package func trCount(_ one: String, _ many: String, _ count: Int, _ values: String...) -> String {
    let pattern = one.withCString { one in
        many.withCString { String(cString: dngettext(Translation.domain, one, $0, UInt(clamping: count))) }
    }
    return Translation.fill(pattern, with: ["\(count)"] + values)
}
