import CLinux
import Glibc

/// A file being written outside the home. It never replaces another, and is gone unless `keep` is called.
package final class NewFile {
    package let file: File
    private let folder: Folder
    private let name: [UInt8]
    private let isUnnamed: Bool
    private var isKept: Bool = false

    package init(_ name: [UInt8], in folder: Folder) throws(SystemError) {
        if (try? folder.status(of: name, followingLink: false)) != nil { throw .existing }
        // An unnamed file leaves nothing behind even if we are killed. Not every file system has them.
        let unnamed = access("/proc/self/fd", F_OK) == 0 ? linux_open_unnamed(folder.descriptor, 0o600) : -1
        isUnnamed = unnamed >= 0
        file = isUnnamed ? File(owning: unnamed) : try folder.open(name, flags: O_WRONLY | O_CREAT | O_EXCL)
        self.folder = folder
        self.name = name
    }

    deinit {
        if !isKept && !isUnnamed { try? folder.remove(name) }
    }

    package func keep() throws(SystemError) {
        if isUnnamed {
            try folder.call("link", name) {
                linkat(AT_FDCWD, "/proc/self/fd/\(file.descriptor)", folder.descriptor, $0, AT_SYMLINK_FOLLOW)
            }
        }
        isKept = true
    }
}
