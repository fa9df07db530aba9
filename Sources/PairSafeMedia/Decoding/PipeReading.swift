import Glibc
import PairSafeSystem

/// Numbers cross a pipe as this machine has them in memory. Nil if they do not all come.
func readNumbers(_ count: Int, from descriptor: Int32) -> [Int]? {
    var numbers = [Int](repeating: 0, count: count)
    return numbers.withUnsafeMutableBytes { fill($0, from: descriptor) == $0.count } ? numbers : nil
}

func writeNumbers(_ numbers: [Int], to stream: BorrowedStream) throws {
    try numbers.withUnsafeBytes { try stream.write($0) }
}

/// Reads a length, and then that many bytes. Nil if they do not all come.
func readSized(from descriptor: Int32, limit: Int) -> ContentInMemory? {
    guard let length = readNumbers(1, from: descriptor)?[0], (0...limit).contains(length) else { return nil }
    let content = ContentInMemory(capacity: length) { fill($0, from: descriptor) }
    return content.size == length ? content : nil
}

/// Reads until the buffer is full or the input ends, and returns the count.
func fill(_ buffer: UnsafeMutableRawBufferPointer, from descriptor: Int32) -> Int {
    var done = 0
    while let start = buffer.baseAddress, done < buffer.count,
        let count = try? uninterrupted("read", { read(descriptor, start + done, buffer.count - done) }), count > 0
    {
        done += count
    }
    return done
}
