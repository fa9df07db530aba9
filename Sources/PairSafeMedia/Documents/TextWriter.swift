/// Writes UTF-8 into a buffer that never grows, so that no copy of the text is left behind.
package struct TextWriter {
    private let buffer: UnsafeMutableRawBufferPointer
    package private(set) var count: Int = 0

    package init(_ buffer: UnsafeMutableRawBufferPointer) { self.buffer = buffer }

    package func bytes(from start: Int) -> UnsafeRawBufferPointer {
        UnsafeRawBufferPointer(rebasing: buffer[start..<count])
    }

    /// These return false, and write nothing, if there is no room.
    package mutating func append(_ byte: UInt8) -> Bool {
        guard count < buffer.count else { return false }
        buffer[count] = byte
        count += 1
        return true
    }

    package mutating func append(_ scalar: Unicode.Scalar) -> Bool {
        if scalar.isASCII { return append(UInt8(scalar.value)) }
        return UTF8.width(scalar) <= buffer.count - count && scalar.utf8.allSatisfy { append($0) }
    }

    package mutating func rewind(to start: Int) {
        UnsafeMutableRawBufferPointer(rebasing: buffer[start..<count]).initializeMemory(as: UInt8.self, repeating: 0)
        count = start
    }
}
