import PairSafeCrypto
import PairSafeSystem

/// The log names items, so it is sealed under a key of the open safe. It is only ever appended to, by one thread at
/// a time, and a move carries it as it is.
extension ItemStore {
    package func appendToLog(_ lines: [LogLine], key: LogKey, durably: Bool) throws {
        var rest = lines[...]
        while let first = rest.first {
            // Kinds that release 1 does not know get blocks of their own, so that it still reads all the others.
            let run = rest.prefix { $0.action.isKnownToRelease1 == first.action.isKnownToRelease1 }
            try appendToLog(
                sealed: BlockFile.blocks(of: Array(run), after: lastLogTag(), key: key, header: StoredFile.log.prefix) {
                    $1.write(to: &$0)
                })
            rest = rest.dropFirst(run.count)
        }
        if durably { try flushLog() }
    }

    package func appendToLog(sealed bytes: [UInt8]) throws {
        try room.take(bytes.count)
        let file = try disk.open(logPath, .update)
        let size = try file.size()
        do {
            try file.write(size == 0 ? StoredFile.log.prefix + bytes : bytes, at: size)
        } catch {
            // Half a block would look like damage.
            try? file.truncate(to: size)
            throw error
        }
    }

    /// Call before another machine's log is appended. An interrupted move or restore may have left half a block.
    package func cutUnfinishedLogBlock() throws {
        guard let file = try disk.openIfPresent(logPath) else { return }
        let (size, end) = (try file.size(), try BlockFile(file: file).scan { _, _ in true }.end)
        if size != end { try disk.open(logPath, .update).truncate(to: size < end ? 0 : end) }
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
    /// Returns where the last bytes that could not be read end; 0 if there are none.
    @discardableResult
    package func readLog(keys: [LogKey], each take: (LogLine) -> Void) throws -> Int {
        try readLog(keys: keys, while: { true }, each: take)
    }

    /// `goesOn` is asked before each block.
    @discardableResult
    package func readLog(keys: [LogKey], while goesOn: () -> Bool, each take: (LogLine) -> Void) throws -> Int {
        guard let file = try disk.openIfPresent(logPath) else { return 0 }
        let scan = try BlockFile(file: file).scanLines(
            keys: keys, header: StoredFile.log.prefix, while: goesOn, read: { take(try LogLine(from: &$0)) })
        let size = try file.size()
        return size > scan.end ? size : scan.lastGapEnd
    }

    private func lastLogTag() throws -> [UInt8]? {
        guard let file = try disk.openIfPresent(logPath), case let start = try file.size() - Cipher.tagSize,
            start > StoredFile.prefixSize
        else { return nil }
        return try BlockFile(file: file).read(Cipher.tagSize, at: start)
    }

    var logPath: String { "\(folder)/log" }
}
