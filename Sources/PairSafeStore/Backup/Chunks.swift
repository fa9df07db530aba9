import PairSafeCrypto

/// Fills the buffer from an offset in a backup, short only at its end. Each reader asks for the bytes in order.
package typealias BackupInput = @Sendable (UnsafeMutableRawBufferPointer, _ offset: Int) throws -> Int

/// Seals a stream of any length, in the memory of one chunk.
final class ChunkWriter {
    private let cipher: Cipher
    private let output: (UnsafeRawBufferPointer) throws -> Void
    private let buffer: PlaintextBuffer = PlaintextBuffer(count: ItemFormat.sealedChunkSize)
    private var filled: Int = 0
    private var number: Int = 0

    init(keys: BackupKeys, output: @escaping (UnsafeRawBufferPointer) throws -> Void) {
        cipher = Cipher(.aes256GCM, key: keys.stream)
        self.output = output
    }

    func write(_ bytes: [UInt8]) throws {
        var rest = bytes[...]
        while !rest.isEmpty {
            let piece = rest.prefix(ItemFormat.chunkSize - filled)
            piece.withUnsafeBytes {
                UnsafeMutableRawBufferPointer(rebasing: buffer.bytes[filled...]).copyMemory(from: $0)
            }
            (filled, rest) = (filled + piece.count, rest.dropFirst(piece.count))
            if filled == ItemFormat.chunkSize { try seal(isLast: false) }
        }
    }

    func finish() throws { try seal(isLast: true) }

    private func seal(isLast: Bool) throws {
        let sealed = buffer.prefix(filled + Cipher.tagSize)
        cipher.seal(.init(buffer.prefix(filled)), nonce: ItemFormat.nonce(chunk: number, isLast: isLast), into: sealed)
        (filled, number) = (0, number + 1)
        try output(.init(sealed))
    }
}

/// Reads what `ChunkWriter` wrote, and hands out nothing that has not been authenticated.
final class ChunkReader {
    private let cipher: Cipher
    private let input: BackupInput
    private let start: Int
    private var chunk: [UInt8] = []
    private var position: Int = 0
    private var number: Int = -1
    private var isLast: Bool = false

    init(keys: BackupKeys, input: @escaping BackupInput, from start: Int) {
        cipher = Cipher(.aes256GCM, key: keys.stream)
        self.input = input
        self.start = start
    }

    /// Where the present chunk starts in the file.
    var offset: Int { start + max(number, 0) * ItemFormat.sealedChunkSize }

    func isAtEnd() throws -> Bool {
        while position == chunk.count && !isLast { try openNext() }
        return position == chunk.count
    }

    /// Passes on exactly `count` bytes, in pieces.
    func read(_ count: Int, take: (ArraySlice<UInt8>) throws -> Void) throws {
        var left = count
        while left > 0 {
            guard try !isAtEnd() else { throw BackupError.damaged(from: offset) }
            let piece = chunk[position...].prefix(left)
            (position, left) = (position + piece.count, left - piece.count)
            try take(piece)
        }
    }

    /// Leaves whole chunks unread, so it needs an input that can seek.
    func skip(_ count: Int) throws {
        let inChunk = chunk.count - position
        guard !isLast, count > inChunk else { return try read(count) { _ in } }
        let (whole, rest) = (count - inChunk).quotientAndRemainder(dividingBy: ItemFormat.chunkSize)
        (number, position) = (number + whole, chunk.count)
        try read(rest) { _ in }
    }

    func bytes(_ count: Int) throws -> [UInt8] {
        var bytes: [UInt8] = []
        try read(count) { bytes += $0 }
        return bytes
    }

    private func openNext() throws {
        number += 1
        let sealed = try [UInt8](unsafeUninitializedCapacity: ItemFormat.sealedChunkSize) { buffer, filled in
            filled = try input(.init(start: buffer.baseAddress, count: ItemFormat.sealedChunkSize), offset)
        }
        let isShort = sealed.count < ItemFormat.sealedChunkSize
        guard let opened = try? cipher.open(sealed[...], nonce: ItemFormat.nonce(chunk: number, isLast: isShort)) else {
            throw BackupError.damaged(from: offset)
        }
        (chunk, position, isLast) = (opened, 0, isShort)
    }
}
