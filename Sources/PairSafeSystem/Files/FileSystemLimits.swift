import CLinux
import Glibc

/// What a file system cannot hold, as far as it says so beforehand.
package struct FileSystemLimits: Sendable {
    package static let largestFATFile: Int = (4 << 30) - 1

    /// In bytes, for one part of a path.
    package let longestName: Int
    /// Nil if it does not say, as some on a network or in FUSE do not.
    package let freeBytes: Int?
    package let isFAT: Bool
    /// It may take a name that Windows forbids, such as one that ends in a dot, and store another without a word.
    package let altersNames: Bool

    package init(under file: File) throws(SystemError) { try self.init(descriptor: file.descriptor) }
    package init(under folder: Folder) throws(SystemError) { try self.init(descriptor: folder.descriptor) }

    private init(descriptor: Int32) throws(SystemError) {
        var system = statvfs()
        try uninterrupted("statvfs") { fstatvfs(descriptor, &system) }
        func isOn(_ types: String...) -> Bool { types.contains { linux_is_on_file_system(descriptor, $0) == 1 } }
        longestName = (1...255).contains(system.f_namemax) ? Int(system.f_namemax) : 255
        // Root may use the blocks that are kept from everyone else.
        freeBytes = system.f_blocks == 0 ? nil : system.bytes(in: geteuid() == 0 ? system.f_bfree : system.f_bavail)
        isFAT = isOn("vfat", "msdos", "fuse.fusefat")
        altersNames = isFAT || isOn("exfat")
    }

    package func isTooLarge(_ size: Int) -> Bool { isFAT && size > Self.largestFATFile }
}

extension statvfs {
    func bytes(in blocks: UInt) -> Int {
        let (bytes, overflow) = Int(clamping: blocks).multipliedReportingOverflow(by: Int(clamping: f_frsize))
        return overflow ? .max : bytes
    }
}
