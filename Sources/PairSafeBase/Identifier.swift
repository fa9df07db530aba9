/// Sixteen bytes that name something, ordered as bytes.
package struct Identifier<Kind>: Hashable, Comparable, Sendable {
    package let high: UInt64
    package let low: UInt64

    package init(high: UInt64, low: UInt64) {
        self.high = high
        self.low = low
    }

    /// Takes the first 16 of at least 16 bytes.
    package init(prefixOf bytes: [UInt8]) {
        high = bytes[0..<8].reduce(0) { $0 << 8 | UInt64($1) }
        low = bytes[8..<16].reduce(0) { $0 << 8 | UInt64($1) }
    }

    /// Takes exactly 32 lower-case hexadecimal digits.
    package init?(hex: String) {
        var hex = hex
        guard let id = hex.withUTF8({ Self(hexDigits: UnsafeRawBufferPointer($0)) }) else { return nil }
        self = id
    }

    package init?(hexDigits digits: UnsafeRawBufferPointer) {
        guard digits.count == 32 else { return nil }
        var (high, low, isValid): (UInt64, UInt64, Bool) = (0, 0, true)
        for index in 0..<16 {
            high = high << 4 | UInt64(digits[index].hexValue(isValid: &isValid))
            low = low << 4 | UInt64(digits[index + 16].hexValue(isValid: &isValid))
        }
        guard isValid else { return nil }
        self.init(high: high, low: low)
    }

    package var bytes: [UInt8] { withUnsafeBytes(of: (high.bigEndian, low.bigEndian)) { Array($0) } }
    package var hex: String { bytes.hex }

    package static func < (left: Identifier, right: Identifier) -> Bool {
        (left.high, left.low) < (right.high, right.low)
    }
}

package enum Identified {
    package enum Item {}
    package enum Safe {}
    package enum Partner {}
    package enum Instance {}
}

package typealias ItemID = Identifier<Identified.Item>
package typealias SafeID = Identifier<Identified.Safe>
/// One machine's own name for a partner. The partner never sees it.
package typealias PartnerID = Identifier<Identified.Partner>
/// The random name of one run of one machine on the network.
package typealias InstanceName = Identifier<Identified.Instance>
