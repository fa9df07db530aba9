import CLinux
import Glibc

/// An open folder. Paths are bytes, and are taken relative to it.
package final class Folder: Sendable {
    /// The working directory.
    package static let current: Folder = Folder(nil)

    private let file: File?
    var descriptor: Int32 { file?.descriptor ?? AT_FDCWD }

    private init(_ file: File?) { self.file = file }

    package func open(_ path: [UInt8], flags: Int32) throws(SystemError) -> File {
        File(owning: try call("open", path) { openat(descriptor, $0, flags | O_CLOEXEC | O_NOCTTY, 0o600) })
    }

    /// Opens without waiting, so that a pipe which has taken a file's place cannot hang the caller.
    package func openForReading(_ path: [UInt8], followingLink: Bool) throws(SystemError) -> File {
        try open(path, flags: O_RDONLY | O_NONBLOCK | (followingLink ? 0 : O_NOFOLLOW))
    }

    /// Opens a file or a pipe, and waits for a pipe's writer.
    package func openStream(_ path: [UInt8]) throws(SystemError) -> File { try open(path, flags: O_RDONLY) }

    package func folder(_ path: [UInt8], followingLink: Bool) throws(SystemError) -> Folder {
        Folder(try open(path, flags: O_RDONLY | O_DIRECTORY | (followingLink ? 0 : O_NOFOLLOW)))
    }

    package func status(of path: [UInt8], followingLink: Bool) throws(SystemError) -> FileStatus {
        var status = stat()
        try call("stat", path) { fstatat(descriptor, $0, &status, followingLink ? 0 : AT_SYMLINK_NOFOLLOW) }
        return FileStatus(status)
    }

    /// The names in this folder, without `.` and `..`, in no order.
    package func names() throws(SystemError) -> [[UInt8]] {
        var names: [[UInt8]] = []
        try forEachName { names.append(Array($0)) }
        return names
    }

    func forEachName(_ take: (UnsafeRawBufferPointer) -> Void) throws(SystemError) {
        let copy = try uninterrupted("open") { openat(descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC) }
        guard let stream = fdopendir(copy) else {
            let code = errno
            close(copy)
            throw SystemError("opendir", code: code)
        }
        defer { closedir(stream) }
        let nameOffset = MemoryLayout<dirent>.offset(of: \.d_name) ?? 0
        while true {
            errno = 0
            guard let entry = readdir(stream) else {
                if errno != 0 { throw SystemError("readdir", code: errno) }
                return
            }
            let start = UnsafeRawPointer(entry) + nameOffset
            let count = strlen(start.assumingMemoryBound(to: CChar.self))
            let name = UnsafeRawBufferPointer(start: start, count: count)
            if count > 2 || name.contains(where: { $0 != 0x2e }) { take(name) }
        }
    }

    /// Makes a private folder. Returns false if the name was already taken.
    @discardableResult
    package func makeFolder(_ path: [UInt8]) throws(SystemError) -> Bool {
        do {
            try call("mkdir", path) { mkdirat(descriptor, $0, 0o700) }
            return true
        } catch {
            if error.isExisting { return false }
            throw error
        }
    }

    /// Opens `path`, first making it and any missing parent, durably.
    package func makeFolders(_ path: [UInt8]) throws(SystemError) -> Folder {
        do {
            return try folder(path, followingLink: true)
        } catch {
            guard error.isMissing, let last = path.split(separator: 0x2f).last else { throw error }
            let parent = try makeFolders(last.startIndex == 0 ? [0x2e] : Array(path[..<last.startIndex]))
            try parent.makeFolder(Array(last))
            try parent.flush()
            return try parent.folder(Array(last), followingLink: true)
        }
    }

    package func remove(_ path: [UInt8], isFolder: Bool = false) throws(SystemError) {
        try call("unlink", path) { unlinkat(descriptor, $0, isFolder ? AT_REMOVEDIR : 0) }
    }

    /// The absolute path, without links, `.` or `..`.
    package static func resolve(_ path: [UInt8]) throws(SystemError) -> [UInt8] {
        var resolved = [CChar](repeating: 0, count: Int(PATH_MAX) + 1)
        try current.call("realpath", path) { realpath($0, &resolved) == nil ? -1 : 0 }
        return resolved.prefix { $0 != 0 }.map { UInt8(bitPattern: $0) }
    }

    package func flush() throws(SystemError) { try file?.flush() }

    /// True if `flushFileSystem` can stand in for a flush of each file.
    package var canFlushFileSystem: Bool { linux_syncfs_is_reliable(descriptor) == 1 }

    package func flushFileSystem() throws(SystemError) {
        try uninterrupted("syncfs") { linux_syncfs(descriptor) }
    }

    package func freeBytes() throws(SystemError) -> Int {
        var system = statvfs()
        try uninterrupted("statvfs") { fstatvfs(descriptor, &system) }
        return system.bytes(in: system.f_bavail)
    }

    @discardableResult
    func call(_ name: String, _ path: [UInt8], _ body: (UnsafePointer<CChar>) -> Int32) throws(SystemError) -> Int32 {
        guard !path.contains(0) else { throw SystemError(name, code: EINVAL) }
        let terminated = path.map { CChar(bitPattern: $0) } + [0]
        return try uninterrupted(name) { body(terminated) }
    }
}
