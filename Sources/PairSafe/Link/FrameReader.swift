import PairSafeCrypto
import PairSafeProtocol
import PairSafeSystem

/// Cuts a stream into frames and opens them.
struct FrameReader {
    private static let framesAtOnce: Int = 4

    private let stream: any ByteStream
    private var cipher: FrameCipher
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 8 << 10)
    private var unread: Range<Int> = 0..<0

    init(stream: any ByteStream, key: ChannelKey) {
        self.stream = stream
        cipher = FrameCipher(key: key)
    }

    /// False if the next call may have to wait for the stream.
    var hasWholeFrame: Bool {
        let header = Array(buffer[unread].prefix(FrameCipher.headerSize))
        guard let size = try? FrameCipher.sealedSize(header: header, allowance: .trusted) else { return false }
        return unread.count >= FrameCipher.headerSize + size
    }

    /// A frame if one is whole; otherwise reads once and returns nil, so the caller can look at its deadline.
    mutating func next(timeout: Duration, allowance: Allowance) throws -> Frame? {
        var needed = FrameCipher.headerSize
        if unread.count >= needed {
            let header = Array(buffer[unread].prefix(needed))
            needed += try FrameCipher.sealedSize(header: header, allowance: allowance)
            if unread.count >= needed {
                defer { unread = unread.dropFirst(needed) }
                return try cipher.open(header: header, sealed: buffer[unread].prefix(needed).dropFirst(header.count))
            }
        }
        makeRoom(for: needed)
        let count = try buffer.withUnsafeMutableBytes { [stream, unread] in
            try stream.read(into: .init(rebasing: $0[unread.upperBound...]), timeout: timeout)
        }
        guard count != 0 else { throw ConnectionEnd.dropped }
        unread = unread.lowerBound..<(unread.upperBound + (count ?? 0))
        return nil
    }

    private mutating func makeRoom(for frameSize: Int) {
        let wanted = Self.framesAtOnce * frameSize
        if buffer.count < wanted { buffer += [UInt8](repeating: 0, count: wanted - buffer.count) }
        guard unread.isEmpty || unread.lowerBound + frameSize > buffer.count else { return }
        buffer.withUnsafeMutableBytes { [unread] in $0.copyMemory(from: .init(rebasing: $0[unread])) }
        unread = 0..<unread.count
    }
}

extension ByteStream {
    /// Reads exactly `count` bytes of the handshake, and none of the frames behind it.
    func read(_ count: Int, until deadline: Duration, on scheduler: any Scheduler) throws -> [UInt8] {
        var bytes = [UInt8](repeating: 0, count: count)
        var filled = 0
        while filled < count {
            let left = deadline - scheduler.now
            guard left > .zero else { throw ConnectionEnd.silent }
            let more = try bytes.withUnsafeMutableBytes {
                try read(into: .init(rebasing: $0[filled...]), timeout: left)
            }
            guard more != 0 else { throw ConnectionEnd.dropped }
            filled += more ?? 0
        }
        return bytes
    }

    func write(_ bytes: [UInt8]) throws { try bytes.withUnsafeBytes { try write($0) } }
}
