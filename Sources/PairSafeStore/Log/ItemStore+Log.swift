import PairSafeCrypto
import PairSafeSystem

/// The log names items, so it is sealed under a key of the open safe. It is only ever appended to, by one thread at
/// a time, and a move carries it as it is.
extension ItemStore {
    private static let fullBlock: Int = 32 << 10
    private static let logPaddingStep: Int = 128

    package func appendToLog(_ lines: [LogLine], key: LogKey, durably: Bool) throws {
        var (blocks, rest) = ([UInt8](), lines[...])
        while !rest.isEmpty {
            var plaintext = ByteWriter.build { writer in
                while writer.output.count < Self.fullBlock, let line = rest.popFirst() {
                    writer.flag(true)
                    line.write(to: &writer)
                }
                writer.flag(false)
                writer.pad(toMultipleOf: Self.logPaddingStep)
            }
            blocks += BlockFile.block(key.seal(plaintext, header: StoredFile.log.prefix))
            plaintext.wipe()
        }
        try appendToLog(sealed: blocks)
        if durably { try flushLog() }
    }

    package func appendToLog(sealed bytes: [UInt8]) throws {
        try room.take(bytes.count)
        let file = try disk.open(logPath, .update)
        let size = try file.size()
        try file.write(size == 0 ? StoredFile.log.prefix + bytes : bytes, at: size)
    }

    package func flushLog() throws {
        if try disk.openIfPresent(logPath) != nil { try disk.flush([logPath, folder]) }
    }

    /// Passes the log to `take` in pieces, still sealed.
    package func readSealedLog(pieceSize: () throws -> Int, take: ([UInt8]) throws -> Void) throws {
        guard let file = try disk.openIfPresent(logPath) else { return }
        var offset = StoredFile.prefixSize
        while case let piece = try BlockFile(file: file).read(pieceSize(), at: offset), !piece.isEmpty {
            try take(piece)
            offset += piece.count
        }
    }

    /// `keys` are those of every epoch. A move that was run twice repeats blocks, and each counts once.
    package func readLog(keys: [LogKey], each take: (LogLine) -> Void) throws {
        guard let file = try disk.openIfPresent(logPath) else { return }
        var tags: Set<[UInt8]> = []
        _ = try BlockFile(file: file).scan { sealed in
            guard
                var plaintext = keys.lazy.compactMap({ try? $0.open(sealed[...], header: StoredFile.log.prefix) }).first
            else { return false }
            defer { plaintext.wipe() }
            guard tags.insert(sealed.suffix(Cipher.tagSize)).inserted else { return true }
            try? ByteReader.parse(plaintext[...]) { reader in
                while try reader.flag() { take(try LogLine(from: &reader)) }
                _ = reader.rest()
            }
            return true
        }
    }

    private var logPath: String { "\(folder)/log" }
}
