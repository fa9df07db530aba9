/// The files of one home. Paths are relative to it, and "." is the home itself.
/// Nothing is durable until flushed: a file's bytes by flushing the file, its name by flushing its folder.
package protocol Disk: Sendable {
    func open(_ path: String, _ mode: DiskFileMode) throws(SystemError) -> any DiskFile
    func names(in folder: String) throws(SystemError) -> [String]
    /// The same names, without keeping them.
    func forEachName(in folder: String, _ take: (UnsafeRawBufferPointer) -> Void) throws(SystemError)

    /// Succeeds if the folder exists. Making "." makes the home and its parents.
    func makeFolder(_ path: String) throws(SystemError)
    func rename(_ path: String, to newPath: String, replacing: Bool) throws(SystemError)
    func remove(_ path: String) throws(SystemError)
    func removeFolder(_ path: String) throws(SystemError)

    /// Flushes files and folders, many at once where that is faster.
    func flush(_ paths: [String]) throws(SystemError)
    func freeBytes() throws(SystemError) -> Int

    /// Takes a lock that lasts as long as the returned file, or returns nil if it is held.
    func lock(_ path: String) throws(SystemError) -> (any DiskFile)?

    /// True if `status` describes the home folder.
    func isHome(_ status: FileStatus) -> Bool
}

extension Disk {
    package func forEachName(in folder: String, _ take: (UnsafeRawBufferPointer) -> Void) throws(SystemError) {
        for name in try names(in: folder) { Array(name.utf8).withUnsafeBytes(take) }
    }
}

package enum DiskFileMode: Sendable {
    case read
    /// Read and write, making the file if it is missing.
    case update
    /// Like `update`, but starting empty.
    case replace
}

package protocol DiskFile: AnyObject, Sendable {
    /// Fills `buffer`, short only at the end of the file.
    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError) -> Int
    func write(_ bytes: UnsafeRawBufferPointer, at offset: Int) throws(SystemError)
    func size() throws(SystemError) -> Int
    func truncate(to size: Int) throws(SystemError)
    func flush() throws(SystemError)

    /// For writing the rest of a file of ciphertext that will have `size` bytes. Nothing else may use the file meanwhile.
    func filler(from offset: Int, size: Int) -> any FileFiller

    /// Hints, which change nothing of what is durable: write this range back now, and drop it from the cache.
    func startWriting(_ range: Range<Int>)
    func uncache(_ range: Range<Int>)

    /// True once no name leads to the file, not even a backup's hard link.
    func isUnlinked() throws(SystemError) -> Bool
}

extension DiskFile {
    package func filler(from offset: Int, size: Int) -> any FileFiller { PlainFiller(self, from: offset) }
    package func startWriting(_ range: Range<Int>) {}
    package func uncache(_ range: Range<Int>) {}

    package func read(_ count: Int, at offset: Int) throws -> [UInt8] {
        try [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
            filled = try read(into: .init(start: buffer.baseAddress, count: count), at: offset)
        }
    }

    package func write(_ bytes: [UInt8], at offset: Int) throws {
        try bytes.withUnsafeBytes { try write($0, at: offset) }
    }
}
