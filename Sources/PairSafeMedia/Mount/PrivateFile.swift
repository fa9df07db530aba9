import CFuse
import Glibc
import PairSafe
import PairSafeSystem

/// One item as a file that can seek and is decrypted as it is read, for a child to inherit.
///
/// Its mount is detached before it answers anything, and the file opens only once, so no other program reaches it.
package enum PrivateFile {
    /// Reads fail from the lock on. The mount ends when the last copy of the descriptor is closed. Blocks.
    package static func open(_ item: Item, of safe: OpenSafe) throws -> File {
        let (mounter, reader) = (try Mounter(), try safe.reader(of: item))
        let parent = ThisProcess.environment("XDG_RUNTIME_DIR").flatMap { access($0.terminated, W_OK) == 0 ? $0 : nil }
        var path = ((parent ?? Array("/tmp".utf8)) + "/pairsafe-XXXXXX".utf8).terminated
        guard mkdtemp(&path) != nil else { throw failure(errno) }
        defer { rmdir(path) }
        let folder = path.dropLast().map { UInt8(bitPattern: $0) }

        let device = try mounter.mount(on: folder)
        let (root, code) = (fuse_hold_root(path), errno)
        defer { if root >= 0 { close(root) } }
        guard mounter.detach(folder), root >= 0 else { throw failure(root < 0 ? code : EBUSY) }

        guard let never = try? Doorbell() else { throw failure(EMFILE) }
        SystemScheduler().spawn("private mount") {
            FuseServer(device: device, tree: OneFileTree(safe: safe, reader: reader)).serve(until: never)
        }
        let descriptor = openat(root, "item", O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0 else { throw failure(errno) }
        return File(owning: descriptor)
    }

    private static func failure(_ code: Int32) -> PairSafeError {
        .system(SystemError("mount", code: code), while: "make a private mount for the item")
    }
}

private final class OneFileTree: FileTree {
    private let safe: OpenSafe
    private let reader: ContentReader
    private let file: Node
    private var isOpened: Bool = false

    init(safe: OpenSafe, reader: ContentReader) {
        self.safe = safe
        self.reader = reader
        file = Node(number: Node.rootNumber + 1, size: reader.size, modified: 0)
    }

    var isRevoked: Bool { safe.lockReason != nil }

    func node(_ number: UInt64) -> Node { number == file.number ? file : Node(number: number, size: nil, modified: 0) }
    func node(named name: [UInt8], in folder: UInt64) -> Node { file }
    func entries(of folder: UInt64) -> [FolderEntry] { [] }

    /// A second opening would come through `/proc/PID/fd`, from a program that is not the child.
    func open(_ file: UInt64) throws(SystemError) {
        if isOpened { throw SystemError("open", code: EACCES) }
        isOpened = true
    }

    func read(_ file: UInt64, into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError) -> Int {
        guard offset < reader.size else { return 0 }
        guard let count = try? reader.read(into: buffer, at: offset) else { throw .unreadableItem }
        return count
    }
}
