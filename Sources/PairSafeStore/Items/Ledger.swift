import PairSafeCrypto
import PairSafeSystem

/// The sealed, append-only record of which items a safe should have and which were removed. Its lines merge in any
/// order, so damage to some costs only those, and the partner's set brings them back.
package struct Ledger {
    package enum Mark: UInt8, Sendable {
        /// The partner announced the item while the safe was open.
        case noted = 1
        case held = 2
        case removed = 3
    }

    package struct Line: Equatable, Sendable {
        package let id: ItemID
        package let mark: Mark
        package let size: Int
        package let date: Int64
    }

    static let lineSize: Int = 33
    private static let linesPerBlock: Int = 1024

    /// True if something unreadable lies before a good block. At the very end it is only an interrupted write.
    package private(set) var isDamaged: Bool = false
    private let file: any DiskFile
    private let key: LedgerKey
    private var end: Int = StoredFile.prefixSize

    package init(file: any DiskFile, key: LedgerKey, eachBlock take: ([Line]) -> Void) throws {
        self.file = file
        self.key = key
        let blocks = BlockFile(file: file)
        let prefix = try blocks.read(StoredFile.prefixSize, at: 0)
        let scan = try blocks.scan { sealed, _ in
            let lines = Self.lines(in: sealed, key: key)
            lines.map(take)
            return lines != nil
        }
        (end, isDamaged) = (scan.end, scan.lastGapEnd > 0 || prefix != StoredFile.ledger.prefix)
        // Blocks authenticate the version, so a higher one in front of good blocks is only rot.
        if end == StoredFile.prefixSize {
            do { try StoredFile.ledger.parse(prefix) { _ in } } catch { if error != .damaged(.ledger) { throw error } }
        }
    }

    static func file(of lines: [Line], key: LedgerKey) -> [UInt8] {
        StoredFile.ledger.prefix + blocks(of: lines, key: key)
    }

    /// Returns once the lines are durable.
    mutating func append(_ lines: [Line]) throws {
        guard !lines.isEmpty else { return }
        let blocks = Self.blocks(of: lines, key: key)
        if try file.size() != end { try file.truncate(to: end) }
        try file.write(blocks, at: end)
        try file.flush()
        end += blocks.count
    }

    private static func blocks(of lines: [Line], key: LedgerKey) -> [UInt8] {
        ByteWriter.build { writer in
            for piece in lines.pieces(of: linesPerBlock) {
                let plaintext = ByteWriter.build {
                    for line in piece {
                        $0.identifier(line.id)
                        $0.code(line.mark)
                        $0.size(line.size)
                        $0.integer(line.date)
                    }
                }
                writer.bytes(BlockFile.block(key.seal(plaintext, header: StoredFile.ledger.prefix)))
            }
        }
    }

    private static func lines(in sealed: [UInt8], key: LedgerKey) -> [Line]? {
        try? ByteReader.parse(key.open(sealed[...], header: StoredFile.ledger.prefix)[...]) { reader in
            var lines: [Line] = []
            lines.reserveCapacity(sealed.count / lineSize)
            while !reader.isAtEnd {
                lines.append(
                    Line(
                        id: try reader.identifier(), mark: try reader.code(), size: try reader.size(),
                        date: try reader.integer()))
            }
            return lines
        }
    }
}
