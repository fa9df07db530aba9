import Glibc
import PairSafe

/// "2 skipped, 1 damaged", leaving out what did not happen.
func tally(_ counts: [(count: Int, label: String)]) -> String {
    counts.filter { $0.count > 0 }.map { "\($0.count) \($0.label)" }.joined(separator: ", ")
}

/// "3 s", "12 min", "2 h 5 min".
func timeSpan(seconds: Int) -> String {
    if seconds < 100 { return "\(seconds) s" }
    let minutes = seconds / 60 + (seconds % 60 >= 30 ? 1 : 0)
    return minutes < 100 ? "\(minutes) min" : "\(minutes / 60) h \(minutes % 60) min"
}

/// "2025-06-01 14:05" in the local time zone. The partner chooses some dates, so any number must do.
func localDate(_ secondsSince1970: Int64) -> String {
    var (time, parts) = (time_t(clamping: secondsSince1970), tm())
    var text = [CChar](repeating: 0, count: 32)
    guard localtime_r(&time, &parts) != nil else { return "unknown date" }
    let length = strftime(&text, text.count, "%Y-%m-%d %H:%M", &parts)
    return String(decoding: text[..<length].map { UInt8(bitPattern: $0) }, as: UTF8.self)
}

extension Sequence<Int> {
    /// The partner states the sizes of their items, so a total must not trap.
    var clampedSum: Int {
        reduce(0) { total, next in
            let (sum, overflow) = total.addingReportingOverflow(next)
            return overflow ? .max : sum
        }
    }
}

func summary(_ verb: String, _ count: Int, bytes: Int, rest: String) -> String {
    "\(verb) \(counted(count, "item")) (\(byteCount(bytes)))" + (rest.isEmpty ? "." : "; \(rest).")
}
