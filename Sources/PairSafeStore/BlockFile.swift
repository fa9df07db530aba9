import PairSafeCrypto
import PairSafeSystem

/// A file of sealed blocks, each behind a marker, so that reading can pick up again after damage.
struct BlockFile {
    private static let marker: [UInt8] = Array("PSAFEBLK".utf8)
    private static let sectorSize: Int = 512
    private static let mostBadBlocks: Int = 10_000

    let file: any DiskFile

    static func block(_ sealed: [UInt8]) -> [UInt8] { marker + ByteWriter.build { $0.field(sealed) } }

    /// Offers each block to `accept`, which says whether it was good. Returns the end of the last good one, and
    /// the end of the last unreadable bytes before that, or 0.
    func scan(accept: (_ sealed: [UInt8], _ start: Int) -> Bool) throws -> (end: Int, lastGapEnd: Int) {
        var (end, offset, badBlocks, lastGapEnd) = (StoredFile.prefixSize, StoredFile.prefixSize, 0, 0)
        while badBlocks < Self.mostBadBlocks, let start = try nextMarker(from: offset) {
            let body = start + Self.marker.count + 2
            let length = try read(2, at: body - 2).reduce(0) { $0 << 8 | Int($1) }
            let sealed = try read(length, at: body)
            if sealed.count == length && accept(sealed, start) {
                if start != end { lastGapEnd = start }
                (offset, end) = (body + length, body + length)
            } else {
                (offset, badBlocks) = (start + 1, badBlocks + 1)
            }
        }
        return (end, lastGapEnd)
    }

    /// A bad sector reads as zeros, so that it costs only the blocks that touch it.
    func read(_ count: Int, at offset: Int) throws -> [UInt8] {
        do {
            return try file.read(count, at: offset)
        } catch let error as SystemError where error.isUnreadable {
            let end = min(offset + count, try file.size())
            return stride(from: offset, to: end, by: Self.sectorSize).flatMap { start in
                let count = min(Self.sectorSize, end - start)
                return (try? file.read(count, at: start)) ?? [UInt8](repeating: 0, count: count)
            }
        }
    }

    private func nextMarker(from start: Int) throws -> Int? {
        var (offset, span) = (start, Self.marker.count)
        while true {
            let bytes = try read(span, at: offset)
            guard bytes.count >= Self.marker.count else { return nil }
            let places = 0...(bytes.count - Self.marker.count)
            if let index = places.first(where: { bytes[$0...].starts(with: Self.marker) }) { return offset + index }
            (offset, span) = (offset + places.count, 1 << 16)
        }
    }
}
