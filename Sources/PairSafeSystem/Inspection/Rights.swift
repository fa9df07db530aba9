import Glibc

/// Who may use a file or folder.
package struct Rights: Sendable {
    package let isFolder: Bool
    package let isOwn: Bool
    package let isOpenToOthers: Bool
    /// Why this process may not read and write it, if it may not.
    package let refusal: SystemError?

    package init(of path: [UInt8]) throws(SystemError) {
        var status = stat()
        try Folder.current.call("stat", path) { stat($0, &status) }
        let isFolder = status.st_mode & S_IFMT == S_IFDIR
        var refusal: SystemError?
        do {
            try Folder.current.call("access", path) { access($0, R_OK | W_OK | (isFolder ? X_OK : 0)) }
        } catch {
            refusal = error
        }
        self.isFolder = isFolder
        self.refusal = refusal
        isOwn = status.st_uid == geteuid()
        isOpenToOthers = status.st_mode & 0o077 != 0
    }
}
