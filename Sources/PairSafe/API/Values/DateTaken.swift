import Glibc

/// When a photograph was taken, by a clock on the wall, which knows no time zone.
package struct DateTaken: Comparable, Hashable, Sendable {
    package static let digitCount: Int = 14

    /// `YYYYMMDDhhmmss` as a number.
    package let number: Int

    /// Nil unless these are the ASCII digits of a date. A camera whose clock was never set writes zeros.
    package init?(digits: some Collection<UInt8>) {
        guard digits.count == Self.digitCount, digits.allSatisfy({ (0x30...0x39).contains($0) }) else { return nil }
        number = digits.reduce(0) { $0 * 10 + Int($1 - 0x30) }
        let ranges: [ClosedRange<Int>] = [1000...9999, 1...12, 1...31, 0...23, 0...59, 0...60]
        guard zip(ranges, parts).allSatisfy({ $0.contains($1) }) else { return nil }
    }

    /// From the year down. What is left out is the start of the year, the month or the day.
    package init?(parts: [Int]) {
        guard (1...6).contains(parts.count), (0...9999).contains(parts[0]),
            parts.dropFirst().allSatisfy((0...99).contains)
        else { return nil }
        let all = parts + [0, 1, 1, 0, 0, 0].dropFirst(parts.count)
        self.init(digits: String(all.reduce(0) { $0 * 100 + $1 }).utf8)
    }

    /// "2019", "2019-07-14", "2019-07-14 12:20" or "2019-07-14T12:20:56".
    package init(typed text: String) throws {
        let words = text.split { "-:/. Tt".contains($0) || $0.isWhitespace }
        let parts = words.compactMap { $0.allSatisfy(\.isASCII) ? UInt16($0).map(Int.init) : nil }
        guard parts.count == words.count, parts.count != 4, let date = DateTaken(parts: parts), date.isInCalendar else {
            throw PairSafeError.usage(
                "\"\(text)\" is not a date. Put the year first, as in 2019-07-14 or '2019-07-14 12:20'.")
        }
        self = date
    }

    /// What this machine's clock showed at that moment.
    package init?(secondsSince1970: Int64) {
        var (time, fields) = (time_t(clamping: secondsSince1970), tm())
        guard localtime_r(&time, &fields) != nil else { return nil }
        let rest = [fields.tm_mon + 1, fields.tm_mday, fields.tm_hour, fields.tm_min, fields.tm_sec]
        self.init(parts: [Int(fields.tm_year) + 1900] + rest.map(Int.init))
    }

    package var digits: [UInt8] { Array(String(number).utf8) }

    /// "2024-06-01 14:05:59".
    package var text: String {
        zip(["", "-", "-", " ", ":", ":"], parts).map { $0 + ($1 < 10 ? "0" : "") + String($1) }.joined()
    }

    /// Since 1970, if the clock showed universal time.
    package var seconds: Int64 { normalised.seconds }
    /// False for the 31st of a shorter month.
    package var isInCalendar: Bool { normalised.day == parts[2] }

    package static func < (left: DateTaken, right: DateTaken) -> Bool { left.number < right.number }

    private var parts: [Int] {
        [number / 10_000_000_000] + [100_000_000, 1_000_000, 10_000, 100, 1].map { number / $0 % 100 }
    }

    private var normalised: (seconds: Int64, day: Int) {
        var fields = tm()
        let parts = parts.map(Int32.init)
        (fields.tm_year, fields.tm_mon, fields.tm_mday) = (parts[0] - 1900, parts[1] - 1, parts[2])
        (fields.tm_hour, fields.tm_min, fields.tm_sec) = (parts[3], parts[4], parts[5])
        return (Int64(timegm(&fields)), Int(fields.tm_mday))
    }
}

/// A date that was given to an item from outside its content, as a `date` record holds it.
package struct GivenDate: Hashable, Sendable {
    package enum Giver: UInt8, Sendable {
        case person = 1
        case export
    }

    package let date: DateTaken
    package let giver: Giver

    package init(_ date: DateTaken, by giver: Giver) { (self.date, self.giver) = (date, giver) }

    package init?(payload: [UInt8]) {
        guard let giver = payload.first.flatMap(Giver.init), let date = DateTaken(digits: payload.dropFirst()) else {
            return nil
        }
        self.init(date, by: giver)
    }

    package var payload: [UInt8] { [giver.rawValue] + date.digits }
}
