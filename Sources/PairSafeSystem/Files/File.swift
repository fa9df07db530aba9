import CLinux
import Glibc

/// What `stat` says of a file.
package struct FileStatus: Equatable, Sendable {
    package enum Kind: Sendable { case regular, folder, link, pipe, other }

    package struct Identity: Hashable, Sendable {
        let device: UInt
        let inode: UInt
    }

    package let kind: Kind
    package let isBlockDevice: Bool
    package let size: Int
    package let modifiedSeconds: Int64
    package let modifiedNanoseconds: UInt32
    package let device: UInt
    package let inode: UInt
    package let links: Int

    init(_ status: stat) {
        kind =
            switch status.st_mode & S_IFMT {
            case S_IFREG: .regular
            case S_IFDIR: .folder
            case S_IFLNK: .link
            case S_IFIFO: .pipe
            default: .other
            }
        isBlockDevice = status.st_mode & S_IFMT == S_IFBLK
        size = Int(status.st_size)
        modifiedSeconds = Int64(status.st_mtim.tv_sec)
        modifiedNanoseconds = UInt32(truncatingIfNeeded: status.st_mtim.tv_nsec)
        device = UInt(status.st_dev)
        inode = UInt(status.st_ino)
        links = Int(status.st_nlink)
    }

    /// False if the file was written to between the two looks, as far as its size and time show.
    package func hasSameContent(as other: FileStatus) -> Bool {
        (size, modifiedSeconds, modifiedNanoseconds) == (other.size, other.modifiedSeconds, other.modifiedNanoseconds)
    }

    package var identity: Identity { Identity(device: device, inode: inode) }

    package func isSameFile(as other: FileStatus) -> Bool { identity == other.identity }
}

/// An open file descriptor, closed with its last reference.
package final class File: DiskFile {
    package let descriptor: Int32

    package init(owning descriptor: Int32) { self.descriptor = descriptor }

    package convenience init(duplicating descriptor: Int32) throws(SystemError) {
        self.init(owning: try uninterrupted("dup") { fcntl(descriptor, F_DUPFD_CLOEXEC, 3) })
    }

    deinit { close(descriptor) }

    package func status() throws(SystemError) -> FileStatus {
        var status = stat()
        try uninterrupted("fstat") { fstat(descriptor, &status) }
        return FileStatus(status)
    }

    package func size() throws(SystemError) -> Int { try status().size }
    package func isUnlinked() throws(SystemError) -> Bool { try status().links == 0 }

    /// Reads what is there at the current position, as from a pipe. Returns 0 at the end.
    package func readSome(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int {
        try uninterrupted("read") { Glibc.read(descriptor, buffer.baseAddress, buffer.count) }
    }

    package func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError) -> Int {
        var done = 0
        while let start = buffer.baseAddress, done < buffer.count {
            let count = try uninterrupted("read") {
                pread(descriptor, start + done, buffer.count - done, offset + done)
            }
            if count == 0 { break }
            done += count
        }
        return done
    }

    package func write(_ bytes: UnsafeRawBufferPointer, at offset: Int) throws(SystemError) {
        var done = 0
        while let start = bytes.baseAddress, done < bytes.count {
            done += try uninterrupted("write") { pwrite(descriptor, start + done, bytes.count - done, offset + done) }
        }
        // Long files go to the disk as they grow, which leaves the final flush little to do.
        let stride = 4 << 20
        let (first, last) = (offset / stride, (offset + bytes.count) / stride)
        if last > first { startWriting((first * stride)..<(last * stride)) }
    }

    package func filler(from offset: Int, size: Int) -> any FileFiller {
        size - offset < DirectFiller.smallestFile ? PlainFiller(self, from: offset) : DirectFiller(self, from: offset)
    }

    package func startWriting(_ range: Range<Int>) {
        _ = linux_start_writeback(descriptor, range.lowerBound, range.count)
    }

    package func uncache(_ range: Range<Int>) {
        _ = posix_fadvise(descriptor, range.lowerBound, range.count, POSIX_FADV_DONTNEED)
    }

    package func truncate(to size: Int) throws(SystemError) {
        try uninterrupted("ftruncate") { ftruncate(descriptor, size) }
    }

    package func flush() throws(SystemError) {
        try uninterrupted("fsync") { fsync(descriptor) }
    }

    package func setModified(seconds: Int64, nanoseconds: UInt32) throws(SystemError) {
        let time = timespec(tv_sec: Int(seconds), tv_nsec: Int(nanoseconds))
        try uninterrupted("futimens") { futimens(descriptor, [time, time]) }
    }
}
