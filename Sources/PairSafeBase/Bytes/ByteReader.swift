/// Bytes that do not follow their layout.
package struct EncodingFault: Error, Equatable {
    package init() {}
}

/// Reads what `ByteWriter` wrote. It never traps, and never allocates by a length that the input states.
package struct ByteReader {
    /// Sizes and counters above this are refused, so that adding a million of them cannot overflow.
    package static let largestSize: Int = 1 << 41

    private var input: ArraySlice<UInt8>

    /// Runs `body` over `input`, and refuses trailing bytes.
    package static func parse<Value>(_ input: ArraySlice<UInt8>, _ body: (inout ByteReader) throws -> Value) throws
        -> Value
    {
        var reader = ByteReader(input: input)
        let value = try body(&reader)
        guard reader.isAtEnd else { throw EncodingFault() }
        return value
    }

    package var isAtEnd: Bool { input.isEmpty }

    package mutating func slice(_ count: Int) throws(EncodingFault) -> ArraySlice<UInt8> {
        guard count <= input.count else { throw EncodingFault() }
        defer { input = input.dropFirst(count) }
        return input.prefix(count)
    }

    package mutating func bytes(_ count: Int) throws(EncodingFault) -> [UInt8] { Array(try slice(count)) }

    package mutating func rest() -> ArraySlice<UInt8> {
        defer { input = [] }
        return input
    }

    /// Takes the rest, which must be zeros.
    package mutating func padding() throws(EncodingFault) {
        guard rest().withUnsafeBytes({ $0.reduce(0, |) }) == 0 else { throw EncodingFault() }
    }

    package mutating func integer<Value: FixedWidthInteger & BitwiseCopyable>(
        _ type: Value.Type = Value.self
    ) throws(EncodingFault) -> Value {
        try slice(MemoryLayout<Value>.size).withUnsafeBytes { Value(bigEndian: $0.loadUnaligned(as: Value.self)) }
    }

    package mutating func size() throws(EncodingFault) -> Int {
        let value = try integer(UInt64.self)
        guard value <= Self.largestSize else { throw EncodingFault() }
        return Int(value)
    }

    package mutating func flag() throws(EncodingFault) -> Bool {
        let value = try integer(UInt8.self)
        guard value <= 1 else { throw EncodingFault() }
        return value == 1
    }

    package mutating func code<Code: RawRepresentable<UInt8>>(_ type: Code.Type = Code.self) throws(EncodingFault)
        -> Code
    {
        guard let code = Code(rawValue: try integer()) else { throw EncodingFault() }
        return code
    }

    package mutating func identifier<Kind>() throws(EncodingFault) -> Identifier<Kind> {
        Identifier(high: try integer(), low: try integer())
    }

    package mutating func field(atMost limit: Int) throws(EncodingFault) -> [UInt8] {
        let count = Int(try integer(UInt16.self))
        guard count <= limit else { throw EncodingFault() }
        return try bytes(count)
    }

    /// A person's or a safe's name: UTF-8, and not empty.
    package mutating func name() throws(EncodingFault) -> String {
        guard let text = String(validating: try field(atMost: Limits.storedNameBytes), as: UTF8.self), !text.isEmpty
        else { throw EncodingFault() }
        return text
    }

    package mutating func list<Element>(atMost limit: Int, _ read: (inout ByteReader) throws -> Element) throws
        -> [Element]
    {
        let count = Int(try integer(UInt16.self))
        guard count <= limit else { throw EncodingFault() }
        var elements: [Element] = []
        for _ in 0..<count { elements.append(try read(&self)) }
        return elements
    }

    package mutating func optional<Value>(_ read: (inout ByteReader) throws -> Value) throws -> Value? {
        try flag() ? try read(&self) : nil
    }
}
