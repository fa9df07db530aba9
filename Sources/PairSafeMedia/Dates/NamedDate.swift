import CGLib
import PairSafe

/// The date in a file's name, as phones, messengers and screenshot programs write it.
package enum NamedDate {
    nonisolated(unsafe) private static let pattern: OpaquePointer? = g_regex_new(
        #"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"#
            + #"(?:(?:[-_ T]| [a-z]{1,2} )?(\d\d?)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?:\d{3})?(?:[^0-9A-Za-z.]{1,3}([AP])M)?)?(?!\d)"#,
        G_REGEX_RAW, GRegexMatchFlags(rawValue: 0), nil)

    /// A date after `latest` is only a number that looks like one.
    package static func of(_ baseName: ArraySlice<UInt8>, latest: DateTaken?) -> DateTaken? {
        Array(baseName).terminated.withUnsafeBufferPointer { text in
            var match: OpaquePointer?
            g_regex_match(pattern, text.baseAddress, GRegexMatchFlags(rawValue: 0), &match)
            defer { g_match_info_free(match) }
            while g_match_info_matches(match) != 0 {
                if let date = date(in: match), date.isInCalendar, date <= latest ?? date { return date }
                g_match_info_next(match, nil)
            }
            return nil
        }
    }

    private static func date(in match: OpaquePointer?) -> DateTaken? {
        func field(_ number: Int32) -> String {
            guard let text = g_match_info_fetch(match, number) else { return "" }
            defer { g_free(text) }
            return String(cString: text)
        }
        var parts = [1, 3, 4, 5, 6, 7].compactMap { Int(field($0)) }
        if parts.count == 6, !field(8).isEmpty { parts[3] = parts[3] % 12 + (field(8) == "P" ? 12 : 0) }
        return DateTaken(parts: parts) ?? DateTaken(parts: Array(parts.prefix(3)))
    }
}
