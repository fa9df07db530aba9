import PairSafeCrypto

/// The item IDs that start with certain hexadecimal digits.
package struct Prefix: Equatable, Sendable {
    package static let everything: Prefix = Prefix(digits: 0, first: 0)
    /// No real ID has it, so asking about it only proves that all that was sent before the answer has arrived.
    package static let probe: Prefix = Prefix(digits: mostDigits, first: 0)
    private static let mostDigits: UInt8 = 16

    private let digits: UInt8
    /// The first 64 bits of the lowest ID that has the prefix.
    let first: UInt64

    private init(digits: UInt8, first: UInt64) {
        self.digits = digits
        self.first = first
    }

    init(from reader: inout ByteReader) throws {
        self.init(digits: try reader.integer(), first: try reader.integer())
        guard digits <= Self.mostDigits, first & freeBits == 0 else { throw EncodingFault() }
    }

    func write(to writer: inout ByteWriter) {
        writer.integer(digits)
        writer.integer(first)
    }

    private var freeBits: UInt64 { UInt64.max >> (4 * UInt64(digits)) }
    var last: UInt64 { first | freeBits }

    /// The sixteen prefixes that are one digit longer; none at the greatest length.
    var branches: [Prefix] {
        guard digits < Self.mostDigits else { return [] }
        return (0..<16).map { Prefix(digits: digits + 1, first: first | $0 << (60 - 4 * UInt64(digits))) }
    }
}
