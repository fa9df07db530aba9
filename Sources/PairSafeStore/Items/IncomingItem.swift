import PairSafeCrypto
import PairSafeSystem

/// Ciphertext arriving from the other machine. What has arrived stays staged, so a broken transfer resumes.
package struct IncomingItem {
    private let file: any DiskFile
    private let room: DiskRoom
    private let size: Int
    private var check: ChecksumCheck

    /// `offset` is 0 or the result of `ItemStore.resumeOffset`.
    package init(_ entry: SetEntry, resumingAt offset: Int, in store: ItemStore) throws {
        file = try store.disk.open(store.stagingPath(of: entry.id), offset == 0 ? .replace : .update)
        room = store.room
        size = entry.size
        check = ChecksumCheck(entry)
        if offset > 0 {
            try file.truncate(to: offset)
            try check.add(file, upTo: offset) { _ in }
            guard check.position == offset else { throw StoreError.damaged(.item) }
        }
    }

    /// True once every byte is here and the checksum holds.
    package var isWhole: Bool { check.isWhole }

    package var position: Int { check.position }

    package mutating func append(_ bytes: ArraySlice<UInt8>, trail: inout CacheTrail) throws {
        try append(bytes)
        trail.follow(file, written: (position - bytes.count)..<position, of: size)
    }

    package mutating func append(_ bytes: ArraySlice<UInt8>) throws {
        try room.take(bytes.count)
        try bytes.withUnsafeBytes {
            try file.write($0, at: check.position)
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
