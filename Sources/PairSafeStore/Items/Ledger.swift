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

    /// Starts every block, so that reading can pick up again after damage.
    private static let marker: [UInt8] = Array("PSAFEBLK".utf8)
    private static let linesPerBlock: Int = 1024
    private static let largestBlock: Int = linesPerBlock * 33 + LedgerKey.envelopeOverhead
    private static let sectorSize: Int = 512
    private static let mostBadBlocks: Int = 10_000

    /// True if something unreadable lies before a good block. At the very end it is only an interrupted write.
    package private(set) var isDamaged: Bool = false
    private let file: any DiskFile
    private let key: LedgerKey
    private var end: Int = StoredFile.prefixSize

    package init(file: any DiskFile, key: LedgerKey, each take: (Line) -> Void) throws {
        self.file = file
        self.key = key
        let prefix = try Self.read(file, StoredFile.prefixSize, at: 0)
        isDamaged = prefix != StoredFile.ledger.prefix
        var (offset, badBlocks) = (end, 0)
        while badBlocks < Self.mostBadBlocks, let start = try nextMarker(from: offset) {
            guard let (lines, size) = try block(at: start) else {
                (offset, badBlocks) = (start + 1, badBlocks + 1)
                continue
            }
            lines.forEach(take)
            isDamaged = isDamaged || start != end
            (offset, end) = (start + size, start + size)
        }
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
                writer.bytes(marker)
                writer.field(key.seal(plaintext, header: StoredFile.ledger.prefix))
            }
        }
    }

    /// A bad sector reads as zeros, so that it costs only the blocks that touch it.
    private static func read(_ file: any DiskFile, _ count: Int, at offset: Int) throws -> [UInt8] {
        do {
            return try file.read(count, at: offset)
        } catch let error as SystemError where error.isUnreadable {
            let end = min(offset + count, try file.size())
            return stride(from: offset, to: end, by: sectorSize).flatMap { start in
                let count = min(sectorSize, end - start)
                return (try? file.read(count, at: start)) ?? [UInt8](repeating: 0, count: count)
            }
        }
    }

    private func nextMarker(from start: Int) throws -> Int? {
        var (offset, span) = (start, Self.marker.count)
        while true {
            let bytes = try Self.read(file, span, at: offset)
            guard bytes.count >= Self.marker.count else { return nil }
            let places = 0...(bytes.count - Self.marker.count)
            if let index = places.first(where: { bytes[$0...].starts(with: Self.marker) }) { return offset + index }
            (offset, span) = (offset + places.count, 1 << 16)
        }
    }

    private func block(at start: Int) throws -> (lines: [Line], size: Int)? {
        let length = try Self.read(file, 2, at: start + Self.marker.count).reduce(0) { $0 << 8 | Int($1) }
        guard length <= Self.largestBlock else { return nil }
        let sealed = try Self.read(file, length, at: start + Self.marker.count + 2)
        guard sealed.count == length else { return nil }
        let lines = try? ByteReader.parse(key.open(sealed[...], header: StoredFile.ledger.prefix)[...]) { reader in
            var lines: [Line] = []
            while !reader.isAtEnd {
                lines.append(
                    Line(
                        id: try reader.identifier(), mark: try reader.code(), size: try reader.size(),
                        date: try reader.integer()))
            }
            return lines
        }
        return lines.map { ($0, Self.marker.count + 2 + length) }
    }
}
