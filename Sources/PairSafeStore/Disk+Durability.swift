import PairSafeBase
import PairSafeSystem

extension Disk {
    /// The whole of a small file. One that is missing or larger than `limit` is damaged.
    func read(_ path: String, _ kind: StoredFile, atMost limit: Int) throws -> [UInt8] {
        guard let file = try openIfPresent(path) else { throw StoreError.damaged(kind) }
        let size = try file.size()
        guard size <= limit else { throw StoreError.damaged(kind) }
        return try file.read(size, at: 0)
    }

    func openIfPresent(_ path: String) throws -> (any DiskFile)? { try unlessMissing { try open(path, .read) } }

    func namesIfPresent(in folder: String) throws -> [String] { try unlessMissing { try names(in: folder) } ?? [] }

    /// The IDs that name a folder's files. A missing folder has none.
    func forEachID(in folder: String, _ take: (ItemID) -> Void) throws {
        try unlessMissing { try forEachName(in: folder) { if let id = ItemID(hexDigits: $0) { take(id) } } }
    }

    func removeIfPresent(_ path: String) throws { try unlessMissing { try remove(path) } }

    func writeAndFlush(_ bytes: [UInt8], to path: String) throws {
        let file = try open(path, .replace)
        try file.write(bytes, at: 0)
        try file.flush()
    }

    /// Stage, flush, rename, flush: after a crash the file is whole, old or new.
    func install(_ bytes: [UInt8], as name: String, in folder: String, replacing: Bool) throws {
        let staged = "\(folder)/\(name).new"
        do {
            try writeAndFlush(bytes, to: staged)
            try rename(staged, to: "\(folder)/\(name)", replacing: replacing)
        } catch {
            try? remove(staged)
            throw error
        }
        try flush([folder])
    }

    /// Overwrites a small file, flushes it and unlinks it.
    func shred(_ name: String, in folder: String) throws {
        let path = "\(folder)/\(name)"
        guard try openIfPresent(path) != nil else { return }
        try open(path, .update).overwrite()
        try remove(path)
        try flush([folder])
    }

    /// Removes a folder of ours and all below it. Links are removed, never followed.
    func removeTree(_ folder: String) throws {
        for name in try namesIfPresent(in: folder) { try removeWhateverIs(at: "\(folder)/\(name)") }
        try unlessMissing { try removeFolder(folder) }
    }

    func removeWhateverIs(at path: String) throws {
        do {
            try removeIfPresent(path)
        } catch let error as SystemError where error.isFolder {
            try removeTree(path)
        }
    }
}

extension DiskFile {
    /// A full copy-on-write file system cannot overwrite, and that must not keep the file from being unlinked.
    func overwrite() throws {
        do {
            try write([UInt8](repeating: 0, count: min(try size(), 1 << 16)), at: 0)
            try flush()
        } catch let error as SystemError where error.isDiskFull {}
    }
}

private func unlessMissing<Value>(_ body: () throws -> Value) throws -> Value? {
    do { return try body() } catch let error as SystemError where error.isMissing { return nil }
}
