import Glibc
import PairSafe
import PairSafeSystem

/// One item as a file that can seek and is decrypted as it is read, for a child to inherit.
///
/// Its mount is detached before it answers anything, and the file opens only once, so no other program reaches it.
package enum PrivateFile {
    /// Reads fail from the lock on. The mount ends when the last copy of the descriptor is closed. Blocks.
    static func open(_ content: any Content, in safe: OpenSafe?) throws(PairSafeError) -> File {
        let (device, root) = try Mounter().mountOutOfSight()
        defer { withExtendedLifetime(root) {} }
        guard let stop = try? Doorbell() else { throw .privateMountFailed(EMFILE) }
        safe?.whenLocked { [weak stop] in stop?.ring() }
        SystemScheduler().spawn("private mount") {
            FuseServer(device: device, tree: OneFileTree(content) { safe?.lockReason != nil }).serve(until: stop)
        }
        let descriptor = openat(root.descriptor, "item", O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0 else { throw .privateMountFailed(errno) }
        return File(owning: descriptor)
    }
}

private final class OneFileTree: FileTree {
    private let reader: any Content
    private let checkRevoked: () -> Bool
    private let file: Node
    private var isOpened: Bool = false

    init(_ content: any Content, isRevoked: @escaping () -> Bool) {
        reader = content
        checkRevoked = isRevoked
        file = Node(number: Node.rootNumber + 1, size: content.size, modified: 0)
    }

    var isRevoked: Bool { checkRevoked() }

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
