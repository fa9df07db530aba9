/// Builds the big-endian, length-prefixed layouts that every message and stored format uses.
package struct ByteWriter {
    package private(set) var output: [UInt8] = []

    package init() { output.reserveCapacity(96) }

    package static func build(_ body: (inout ByteWriter) -> Void) -> [UInt8] {
        var writer = ByteWriter()
        body(&writer)
        return writer.output
    }

    package mutating func integer<Value: FixedWidthInteger>(_ value: Value) {
        withUnsafeBytes(of: value.bigEndian) { output.append(contentsOf: $0) }
    }

    package mutating func size(_ value: Int) { integer(UInt64(value)) }
    package mutating func flag(_ value: Bool) { output.append(value ? 1 : 0) }
    package mutating func code<Code: RawRepresentable<UInt8>>(_ value: Code) { output.append(value.rawValue) }
    package mutating func bytes(_ bytes: some Sequence<UInt8>) { output.append(contentsOf: bytes) }

    package mutating func identifier<Kind>(_ identifier: Identifier<Kind>) {
        integer(identifier.high)
        integer(identifier.low)
    }

    /// Bytes behind a 16-bit length.
    package mutating func field(_ bytes: [UInt8]) {
        integer(UInt16(bytes.count))
        self.bytes(bytes)
    }

    package mutating func text(_ text: String) { field(Array(text.utf8)) }

    /// Elements behind a 16-bit count.
    package mutating func list<Element>(
        _ elements: some Collection<Element>, _ write: (inout ByteWriter, Element) -> Void
    ) {
        integer(UInt16(elements.count))
        for element in elements { write(&self, element) }
    }

    package mutating func optional<Value>(_ value: Value?, _ write: (inout ByteWriter, Value) -> Void) {
        flag(value != nil)
        if let value { write(&self, value) }
    }

    package mutating func pad(toMultipleOf step: Int) {
        output += [UInt8](repeating: 0, count: (step - output.count % step) % step)
    }
}
