import CFuse
import Glibc
import PairSafeSystem

/// Answers the kernel's FUSE requests for a read-only tree.
///
/// The kernel is told to cache nothing, neither names nor content, so that nothing outlives the server. libfuse is
/// not used because it mounts by forking, which would copy the keys into another process.
package final class FuseServer {
    private static let largestRead: Int = 1 << 20
    /// The kernel's minimum is 8 KiB, and no request to a read-only mount comes near this.
    private static let largestRequest: Int = 64 << 10
    private static let protocolMinorVersion: UInt32 = 31

    private let device: File
    private let tree: any FileTree
    private let request: UnsafeMutableRawBufferPointer = .allocate(byteCount: largestRequest, alignment: 8)
    private let reply: UnsafeMutableRawBufferPointer = .allocate(byteCount: largestRead, alignment: 4096)
    private let owner: (user: uid_t, group: gid_t) = (getuid(), getgid())
    /// A listing must not shift under a program that reads it in several parts.
    private var openFolders: [UInt64: [FolderEntry]] = [:]
    private var lastHandle: UInt64 = 0

    package init(device: File, tree: any FileTree) {
        self.device = device
        self.tree = tree
    }

    deinit {
        for buffer in [request, reply] {
            if let start = buffer.baseAddress { explicit_bzero(start, buffer.count) }
            buffer.deallocate()
        }
    }

    /// Returns when the mount is gone or `stop` has rung, which it must once the tree is revoked.
    package func serve(until stop: Doorbell) {
        _ = fcntl(device.descriptor, F_SETFL, O_NONBLOCK)
        var waiting = [device.descriptor, stop.descriptor].map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
        while !tree.isRevoked {
            let ready = poll(&waiting, 2, -1)
            if tree.isRevoked || waiting[1].revents != 0 { return }
            guard ready > 0 else { continue }
            do {
                let count = try device.readSome(into: request)
                answer(UnsafeRawBufferPointer(rebasing: request[..<count]))
            } catch {
                // Both mean that the request was withdrawn before it was read.
                if error.code != EAGAIN, error.code != ENOENT { return }
            }
        }
    }

    func answer(_ message: UnsafeRawBufferPointer) {
        guard let header = try? Self.load(fuse_in_header.self, from: message) else { return }
        let operation = fuse_opcode(header.opcode)
        if [FUSE_FORGET, FUSE_BATCH_FORGET, FUSE_INTERRUPT].contains(operation) { return }
        let body = UnsafeRawBufferPointer(rebasing: message[MemoryLayout<fuse_in_header>.size...])
        var (outcome, length) = (fuse_out_header(len: 0, error: 0, unique: header.unique), 0)
        do {
            length = try perform(operation, on: header.nodeid, body)
        } catch {
            outcome.error = -error.code
        }
        outcome.len = UInt32(MemoryLayout<fuse_out_header>.size + length)
        withUnsafeMutableBytes(of: &outcome) { start in
            let parts = [
                iovec(iov_base: start.baseAddress, iov_len: start.count),
                iovec(iov_base: reply.baseAddress, iov_len: length),
            ]
            // It fails only if the asker or the mount has gone.
            _ = writev(device.descriptor, parts, 2)
        }
    }

    /// Returns the length of what it put in `reply`.
    private func perform(_ operation: fuse_opcode, on number: UInt64, _ body: UnsafeRawBufferPointer)
        throws(SystemError) -> Int
    {
        switch operation {
        case FUSE_INIT:
            return put(Self.greeting)
        case FUSE_LOOKUP:
            let node = try tree.node(named: Array(body.prefix { $0 != 0 }), in: number)
            var found = fuse_entry_out()
            (found.nodeid, found.attr) = (node.number, attributes(of: node))
            return put(found)
        case FUSE_GETATTR:
            var found = fuse_attr_out()
            found.attr = attributes(of: try tree.node(number))
            return put(found)
        case FUSE_OPEN:
            try tree.open(number)
            var opened = fuse_open_out()
            opened.open_flags = UInt32(FOPEN_DIRECT_IO | FOPEN_NOFLUSH)
            return put(opened)
        case FUSE_READ:
            let wanted = try Self.load(fuse_read_in.self, from: body)
            let room = UnsafeMutableRawBufferPointer(rebasing: reply.prefix(Int(wanted.size)))
            return try tree.read(number, into: room, at: Int(clamping: wanted.offset))
        case FUSE_OPENDIR:
            let itself = try tree.node(number)
            let dots = [".", ".."].map { FolderEntry(name: Array($0.utf8), node: itself) }
            lastHandle += 1
            openFolders[lastHandle] = dots + (try tree.entries(of: number))
            var opened = fuse_open_out()
            opened.fh = lastHandle
            return put(opened)
        case FUSE_READDIR:
            return list(try Self.load(fuse_read_in.self, from: body))
        case FUSE_RELEASEDIR:
            openFolders[try Self.load(fuse_release_in.self, from: body).fh] = nil
            return 0
        case FUSE_STATFS:
            var found = fuse_statfs_out()
            (found.st.bsize, found.st.frsize, found.st.namelen) = (4096, 4096, UInt32(NAME_MAX))
            return put(found)
        case FUSE_RELEASE, FUSE_DESTROY:
            return 0
        default:
            throw SystemError("fuse", code: ENOSYS)
        }
    }

    private static var greeting: fuse_init_out {
        var greeting = fuse_init_out()
        (greeting.major, greeting.minor) = (UInt32(FUSE_KERNEL_VERSION), protocolMinorVersion)
        (greeting.flags, greeting.max_pages) = (UInt32(FUSE_MAX_PAGES), UInt16(largestRead / Int(getpagesize())))
        greeting.max_write = 4096
        return greeting
    }

    private func attributes(of node: Node) -> fuse_attr {
        var attributes = fuse_attr()
        let (size, time) = (UInt64(clamping: node.size ?? 0), UInt64(bitPattern: node.modified))
        (attributes.ino, attributes.nlink) = (node.number, 1)
        attributes.mode = node.size == nil ? S_IFDIR | 0o500 : S_IFREG | 0o400
        (attributes.size, attributes.blocks) = (size, (size + 511) / 512)
        (attributes.atime, attributes.mtime, attributes.ctime) = (time, time, time)
        (attributes.uid, attributes.gid) = owner
        // Programs size their reads by this, and each read is a trip to the server.
        attributes.blksize = UInt32(Self.largestRead)
        return attributes
    }

    private func list(_ wanted: fuse_read_in) -> Int {
        let entries = openFolders[wanted.fh] ?? []
        var length = 0
        for index in entries.indices.dropFirst(Int(clamping: wanted.offset)) {
            let (name, node) = (entries[index].name, entries[index].node)
            // A `fuse_dirent`, which Swift cannot lay out because it ends in an open array.
            var record = [node.number, UInt64(index + 1)].withUnsafeBytes(Array.init)
            record += [UInt32(name.count), UInt32(node.size == nil ? DT_DIR : DT_REG)].withUnsafeBytes(Array.init)
            record += name + repeatElement(0, count: -name.count & 7)
            guard length + record.count <= min(Int(wanted.size), reply.count) else { break }
            reply[length..<length + record.count].copyBytes(from: record)
            length += record.count
        }
        return length
    }

    private func put<Value: BitwiseCopyable>(_ value: Value) -> Int {
        reply.storeBytes(of: value, as: Value.self)
        return MemoryLayout<Value>.size
    }

    private static func load<Value: BitwiseCopyable>(_: Value.Type, from bytes: UnsafeRawBufferPointer)
        throws(SystemError) -> Value
    {
        guard bytes.count >= MemoryLayout<Value>.size else { throw SystemError("fuse", code: EINVAL) }
        return bytes.loadUnaligned(as: Value.self)
    }
}
