import PairSafeCrypto
import PairSafeSystem

func bytes(_ text: String) -> [UInt8] { Array(text.utf8) }

func filler(_ count: Int) -> [UInt8] { (0..<count).map { UInt8(truncatingIfNeeded: $0 * 7 + 1) } }

/// The same in every run, so that a saved input replays.
func fixedKey<Use>(_ byte: UInt8) -> Key<Use> { Key(Secret(count: 32) { $0.update(repeating: byte, count: 32) }) }

func fixedEncapsulationKey() throws -> EncapsulationKey {
    try ByteReader.parse(filler(EncapsulationKey.size)[...], EncapsulationKey.init)
}

func fixedID<Kind>(_ number: UInt64) -> Identifier<Kind> {
    Identifier(high: number &* 0x9e37_79b9_7f4a_7c15, low: number)
}

/// Packs several byte strings into one input, each behind its length.
func packed(_ parts: [[UInt8]]) -> [UInt8] { ByteWriter.build { writer in for part in parts { writer.field(part) } } }

/// Takes any input: a length that is too long is cut.
func unpacked(_ input: [UInt8]) -> [[UInt8]] {
    var (rest, parts) = (input[...], [[UInt8]]())
    while let high = rest.popFirst(), let low = rest.popFirst() {
        let part = rest.prefix(Int(high) << 8 | Int(low))
        parts.append(Array(part))
        rest = rest.dropFirst(part.count)
    }
    return parts
}

/// A fuzzer cannot forge a tag or a digest. So an input's first byte says whether the rest is taken as it is, or is
/// sealed for it, which reaches the parser behind the encryption.
enum Sealing {
    static let raw: [UInt8] = [0]
    static let sealed: [UInt8] = [1]

    static func apply(to input: [UInt8], seal: ([UInt8]) throws -> [UInt8]) rethrows -> [UInt8] {
        let body = Array(input.dropFirst())
        return input.starts(with: raw) ? body : try seal(body)
    }
}

/// Bytes that can be read as a file, or as a connection that delivers them a few at a time.
final class Recording: DiskFile, ByteStream, @unchecked Sendable {
    private(set) var content: [UInt8]
    let origin = ""
    private var position = 0

    init(_ content: [UInt8]) { self.content = content }

    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) -> Int {
        content.dropFirst(offset).prefix(buffer.count).withUnsafeBytes {
            buffer.copyMemory(from: $0)
            return $0.count
        }
    }

    func read(into buffer: UnsafeMutableRawBufferPointer, timeout: Duration) -> Int? {
        check(!buffer.isEmpty, "a reader leaves itself room")
        let count = read(into: .init(rebasing: buffer.prefix(1 + position % 1500)), at: position)
        position += count
        return count
    }

    func write(_ bytes: UnsafeRawBufferPointer, at offset: Int) {
        content.replaceSubrange(offset..<min(offset + bytes.count, content.count), with: bytes)
    }

    func write(_ bytes: UnsafeRawBufferPointer) { content += bytes }
    func size() -> Int { content.count }
    func truncate(to size: Int) { content = Array(content.prefix(size)) }
    func isUnlinked() -> Bool { false }
    func flush() {}
    func finishWriting() {}
    func openDatagramPath() -> (any DatagramPath)? { nil }
    func close() {}
}
