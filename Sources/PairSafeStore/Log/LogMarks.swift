import PairSafeCrypto
import PairSafeSystem

/// Checksums of the log's flushed stretches, in a file of their own. Without these nothing would show
/// that its end is gone; and they need no key of the open safe, so a closed one can be checked.
package struct LogMarks: Sendable {
    package struct Mark: Equatable, Sendable {
        let range: Range<Int>
        let checksum: [UInt8]
        /// The person has been told that something before the end of `range` is lost.
        let acceptsLoss: Bool

        package init(from reader: inout ByteReader) throws {
            let (start, count) = (try reader.size(), try reader.size())
            self.init(
                range: start..<(start + count), checksum: try reader.bytes(Checksum.size),
                acceptsLoss: try reader.flag())
        }

        fileprivate init(range: Range<Int>, checksum: [UInt8], acceptsLoss: Bool = false) {
            self.range = range
            self.checksum = checksum
            self.acceptsLoss = acceptsLoss
        }

        package func write(to writer: inout ByteWriter) {
            writer.size(range.lowerBound)
            writer.size(range.count)
            writer.bytes(checksum)
            writer.flag(acceptsLoss)
        }
    }

    private static let fileName: String = "log.marks"
    /// No bytes have this checksum, so it records that a log was missing.
    private static let missingLog: Mark = Mark(range: 0..<0, checksum: [UInt8](repeating: 0, count: Checksum.size))

    private let items: ItemStore
    private var marks: [Mark] = []
    /// Where the next mark's stretch of the log starts.
    private var covered: Int = 0
    /// Where the next mark goes in this file.
    private var end: Int = 0
    private var path: String { "\(items.folder)/\(Self.fileName)" }

    package init(of items: ItemStore) throws {
        self.items = items
        if let file = try items.disk.openIfPresent(path) {
            let (blocks, key) = (BlockFile(file: file), items.key)
            var found: [Mark] = []
            let scan = try blocks.scan { sealed, _ in
                let mark = try? ByteReader.parse(
                    key.open(sealed[...], header: StoredFile.logMarks.prefix)[...], Mark.init)
                if let mark { found.append(mark) }
                return mark != nil
            }
            (marks, end) = (found, found.isEmpty ? 0 : scan.end)
        }
        let size = try logSize()
        covered = min(marks.last?.range.upperBound ?? 0, size)
        // Items come only into a safe that has been open, and each opening is logged.
        if size == 0, marks.isEmpty, items.look(\.itemCount) > 0 { marks = [Self.missingLog] }
    }

    /// How much of the log's start is known to have lost lines, with the person's knowledge.
    package var acceptedLoss: Int? { marks.last(where: \.acceptsLoss)?.range.upperBound }

    package func isLogWhole() throws -> Bool {
        let log = try items.disk.openIfPresent(items.logPath)
        return try marks.allSatisfy { try Self.checksum(of: $0.range, in: log) == $0.checksum }
    }

    /// Flushes the log, and marks what has been appended since the last mark.
    package mutating func cover() throws {
        let size = try logSize()
        guard size > covered else { return }
        try items.flushLog()
        let mark = Mark(
            range: covered..<size,
            checksum: try Self.checksum(of: covered..<size, in: items.disk.open(items.logPath, .read)))
        let bytes = end == 0 ? file(of: marks + [mark]) : block(mark)
        // A mark that a power cut takes only leaves its lines unchecked, so it is not flushed.
        try items.disk.open(path, .update).write(bytes, at: end)
        (covered, end) = (size, end + bytes.count)
        marks.append(mark)
    }

    /// Takes the log as it is now for whole, but for a record that something was lost.
    package mutating func acceptLoss() throws {
        try items.flushLog()
        let (size, log) = (try logSize(), try items.disk.openIfPresent(items.logPath))
        let mark = Mark(range: 0..<size, checksum: try Self.checksum(of: 0..<size, in: log), acceptsLoss: true)
        let bytes = file(of: [mark])
        try items.disk.install(bytes, as: Self.fileName, in: items.folder, replacing: true)
        (marks, covered, end) = ([mark], size, bytes.count)
    }

    private func logSize() throws -> Int { try items.disk.openIfPresent(items.logPath)?.size() ?? 0 }

    private func file(of marks: [Mark]) -> [UInt8] { StoredFile.logMarks.prefix + marks.flatMap(block) }

    private func block(_ mark: Mark) -> [UInt8] {
        BlockFile.block(items.key.seal(ByteWriter.build(mark.write), header: StoredFile.logMarks.prefix))
    }

    private static func checksum(of range: Range<Int>, in log: (any DiskFile)?) throws -> [UInt8] {
        let checksum = Checksum()
        var rest = range
        while let log, !rest.isEmpty {
            let bytes = try BlockFile(file: log).read(min(rest.count, 256 << 10), at: rest.lowerBound)
            if bytes.isEmpty { break }
            bytes.withUnsafeBytes(checksum.add)
            rest = rest.dropFirst(bytes.count)
        }
        return checksum.value
    }
}
