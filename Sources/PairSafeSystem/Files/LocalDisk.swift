import CLinux
import Glibc
import Synchronization

/// A home on the real file system.
package final class LocalDisk: Disk {
    /// Above this many paths, one flush of the whole file system beats a flush of each.
    private static let mostSeparateFlushes: Int = 8

    private let path: [UInt8]
    private let opened: Mutex<Folder?> = Mutex(nil)
    private let sharedFlush: SharedFlush = SharedFlush()

    package init(path: [UInt8]) { self.path = path }

    private func home() throws(SystemError) -> Folder {
        if let folder = opened.withLock({ $0 }) { return folder }
        let folder = try Folder.current.folder(path, followingLink: true)
        opened.withLock { $0 = folder }
        return folder
    }

    /// Runs a call on a path in the home, and names that path if it fails.
    private func at<Value>(_ path: String, _ call: (Folder, [UInt8]) throws(SystemError) -> Value) throws(SystemError)
        -> Value
    {
        do {
            return try call(home(), Array(path.utf8))
        } catch var error {
            error.path = path == "." ? self.path : self.path + "/\(path)".utf8
            throw error
        }
    }

    package func open(_ path: String, _ mode: DiskFileMode) throws(SystemError) -> any DiskFile {
        let flags: Int32 =
            switch mode {
            case .read: O_RDONLY
            case .update: O_RDWR | O_CREAT
            case .replace: O_RDWR | O_CREAT | O_TRUNC
            }
        return try at(path) { home, path throws(SystemError) in
            try home.open(path, flags: flags | O_NOFOLLOW | O_NONBLOCK)
        }
    }

    package func names(in folder: String) throws(SystemError) -> [String] {
        try at(folder) { home, path throws(SystemError) in try home.folder(path, followingLink: true).names() }
            .map { String(decoding: $0, as: UTF8.self) }
    }

    package func forEachName(in folder: String, _ take: (UnsafeRawBufferPointer) -> Void) throws(SystemError) {
        try at(folder) { home, path throws(SystemError) in try home.folder(path, followingLink: true).forEachName(take)
        }
    }

    package func makeFolder(_ folder: String) throws(SystemError) {
        guard folder == "." else {
            return try at(folder) { home, path throws(SystemError) in _ = try home.makeFolder(path) }
        }
        // Some file systems have no modes; everything inside is sealed regardless.
        let home = try Folder.current.makeFolders(path)
        if try home.names().isEmpty { _ = fchmod(home.descriptor, 0o700) }
    }

    package func rename(_ path: String, to newPath: String, replacing: Bool) throws(SystemError) {
        let home = try home()
        if !replacing {
            do {
                try uninterrupted("rename") { linux_rename_no_replace(home.descriptor, path, newPath) }
                return
            } catch {
                // Where the flag is unknown, looking first is enough: we hold the home's lock.
                guard error.code == EINVAL || error.code == ENOSYS else { throw error }
                if faccessat(home.descriptor, newPath, F_OK, 0) == 0 { throw SystemError("rename", code: EEXIST) }
            }
        }
        try at(newPath) { home, _ throws(SystemError) in
            _ = try uninterrupted("rename") { renameat(home.descriptor, path, home.descriptor, newPath) }
        }
    }

    package func remove(_ path: String) throws(SystemError) {
        try at(path) { home, path throws(SystemError) in try home.remove(path) }
    }

    package func removeFolder(_ path: String) throws(SystemError) {
        try at(path) { home, path throws(SystemError) in try home.remove(path, isFolder: true) }
    }

    package func flush(_ paths: [String]) throws(SystemError) {
        let home = try home()
        let isWorthIt = paths.count > Self.mostSeparateFlushes && home.canFlushFileSystem
        if isWorthIt, try sharedFlush.attempt(home.flushFileSystem) { return }
        for path in paths {
            try at(path) { home, path throws(SystemError) in try home.openForReading(path, followingLink: true).flush()
            }
        }
    }

    package func freeBytes() throws(SystemError) -> Int { try home().freeBytes() }

    package func lock(_ path: String) throws(SystemError) -> (any DiskFile)? {
        let file = try at(path) { home, path throws(SystemError) in
            try home.open(path, flags: O_RDWR | O_CREAT | O_NOFOLLOW)
        }
        do {
            try uninterrupted("flock") { flock(file.descriptor, LOCK_EX | LOCK_NB) }
            return file
        } catch {
            if error.code == EWOULDBLOCK { return nil }
            throw error
        }
    }

    package func isHome(_ status: FileStatus) -> Bool {
        (try? home().status(of: [0x2e], followingLink: true))?.isSameFile(as: status) ?? false
    }
}
