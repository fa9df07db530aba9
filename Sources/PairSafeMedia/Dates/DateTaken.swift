/// When a photograph was taken, by the camera's own clock, which knows no time zone.
package struct DateTaken: Comparable, Sendable {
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

    package var digits: [UInt8] { Array(String(number).utf8) }

    /// "2024-06-01 14:05:59".
    package var text: String {
        zip(["", "-", "-", " ", ":", ":"], parts).map { $0 + ($1 < 10 ? "0" : "") + String($1) }.joined()
    }

    package static func < (left: DateTaken, right: DateTaken) -> Bool { left.number < right.number }

    private var parts: [Int] {
        [number / 10_000_000_000] + [100_000_000, 1_000_000, 10_000, 100, 1].map { number / $0 % 100 }
    }
}
