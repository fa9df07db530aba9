import PairSafeCrypto
import PairSafeSystem

/// Ciphertext arriving from the other machine. What has arrived stays staged, so a broken transfer resumes;
/// but the last of it is in the file only once this has been dropped.
package struct IncomingItem {
    private let filler: any FileFiller
    private let room: DiskRoom
    private let size: Int
    private var check: ChecksumCheck

    /// `offset` is 0 or the result of `ItemStore.resumeOffset`. Reading so much again can take minutes, so `goOn` may
    /// throw to give up, which leaves it staged.
    package init(_ entry: SetEntry, resumingAt offset: Int, in store: ItemStore, goOn: () throws -> Void = {}) throws {
        let file = try store.disk.open(store.stagingPath(of: entry.id), offset == 0 ? .replace : .update)
        room = store.room
        size = entry.size
        check = ChecksumCheck(entry)
        filler = file.filler(from: offset, size: size)
        if offset > 0 {
            // Only a flush of this very file tells of a write that an earlier run lost.
            try store.flushStaged([entry])
            try file.truncate(to: offset)
            try check.add(file, upTo: offset) { _ in try goOn() }
            guard check.position == offset else { throw StoreError.damaged(.item) }
        }
    }

    /// True once every byte is here and the checksum holds.
    package var isWhole: Bool { check.isWhole }

    package var position: Int { check.position }

    package mutating func append(_ bytes: ArraySlice<UInt8>) throws {
        try room.take(bytes.count, after: filler.unwritten)
        try bytes.withUnsafeBytes {
            try filler.append($0)
            if check.position + $0.count >= size { try filler.finish() }
            check.add($0)
        }
    }
}

extension ItemStore {
    /// Where to ask for the rest from. At least the last byte is always asked for.
    package func resumeOffset(of entry: SetEntry) -> Int {
        min((try? openStaged(entry.id).size()) ?? 0, entry.size - 1)
    }
}
