import Glibc
import PairSafeSystem

/// A disk that keeps only what was flushed. At a power cut, each other change is kept, lost or torn.
final class Drive {
    final class Node {
        let isFolder: Bool
        var bytes: [UInt8] = []
        var durableBytes: [UInt8] = []
        var entries: [String: Node] = [:]
        var durableEntries: [String: Node] = [:]
        var isUnlinked = false
        /// A flush has failed. As on Linux, the bytes still read well, and later flushes succeed without them.
        var hasLostWrites = false

        init(isFolder: Bool) { self.isFolder = isFolder }
    }

    typealias Edit = (folder: Node, name: String, node: Node?)

    private(set) var root = Node(isFolder: true)
    /// Changes of names that are not yet durable. The edits of one change stand or fall together.
    private var unflushed: [[Edit]] = []
    var isFull = false
    var freeBytes = 1 << 40
    var flushTime: Duration = .milliseconds(1)
    /// Plays a program that forgets a flush.
    var skipsFlush: (String) -> Bool = { _ in false }
    /// Plays a program that deletes a file where it should have moved it to this path.
    var losesRename: (String) -> Bool = { _ in false }
    var failsFlush: (String) -> Bool = { _ in false }
    var whenRead: (String) -> Void = { _ in }
    var whenOpened: () -> Void = {}
    var locks: [String: Weak] = [:]

    struct Weak {
        weak var file: DriveFile?
    }

    func node(_ path: String) throws(SystemError) -> Node {
        var node = root
        for name in path.utf8.split(separator: 0x2f).map({ String($0)! }) where name != "." {
            guard node.isFolder else { throw SystemError("open", code: ENOTDIR) }
            guard let next = node.entries[name] else { throw SystemError("open", code: ENOENT) }
            node = next
        }
        return node
    }

    func place(_ path: String) throws(SystemError) -> (folder: Node, name: String) {
        guard let slash = path.utf8.lastIndex(of: 0x2f) else { return (root, path) }
        return (try node(String(path[..<slash])), String(path[path.utf8.index(after: slash)...]))
    }

    func change(_ edits: Edit...) {
        for edit in edits {
            edit.folder.entries[edit.name]?.isUnlinked = true
            edit.folder.entries[edit.name] = edit.node
            edit.node?.isUnlinked = false
        }
        unflushed.append(edits)
    }

    func flush(_ node: Node, path: String) {
        guard !skipsFlush(path), !node.hasLostWrites else { return }
        node.durableBytes = node.bytes
        guard node.isFolder else { return }
        var (flushed, rest): ([[Edit]], [[Edit]]) = ([], [])
        for change in unflushed.reversed() {
            // A rename cannot be durable before the name that it took away.
            let isNeeded = change.contains { edit in
                edit.folder === node || flushed.joined().contains { $0.folder === edit.folder && $0.name == edit.name }
            }
            if isNeeded { flushed.append(change) } else { rest.append(change) }
        }
        for edit in flushed.reversed().joined() { edit.folder.durableEntries[edit.name] = edit.node }
        unflushed = rest.reversed()
    }

    func cutPower(in world: World) {
        for change in unflushed where world.roll(0...1) == 0 {
            for edit in change { edit.folder.durableEntries[edit.name] = edit.node }
        }
        unflushed = []
        root = survivor(of: root, in: world)
    }

    /// Every file, by path.
    func files(under folder: Node? = nil, path: String = "") -> [(path: String, node: Node)] {
        (folder ?? root).entries.sorted { $0.key < $1.key }.flatMap { name, node in
            node.isFolder ? files(under: node, path: path + name + "/") : [(path + name, node)]
        }
    }

    func copy() -> Drive {
        func copy(_ node: Node) -> Node {
            let new = Node(isFolder: node.isFolder)
            (new.bytes, new.durableBytes) = (node.bytes, node.bytes)
            new.entries = node.entries.mapValues(copy)
            new.durableEntries = new.entries
            return new
        }
        let drive = Drive()
        drive.root = copy(root)
        return drive
    }

    private func survivor(of node: Node, in world: World) -> Node {
        let new = Node(isFolder: node.isFolder)
        new.bytes = node.bytes == node.durableBytes ? node.bytes : torn(node, in: world)
        new.durableBytes = new.bytes
        for (name, child) in node.durableEntries.sorted(by: { $0.key < $1.key }) {
            new.entries[name] = survivor(of: child, in: world)
        }
        new.durableEntries = new.entries
        return new
    }

    private func torn(_ node: Node, in world: World) -> [UInt8] {
        let cut = world.roll(0...node.bytes.count)
        let mixed = Array(node.bytes.prefix(cut) + node.durableBytes.dropFirst(cut))
        let holed = mixed + [UInt8](repeating: 0, count: max(node.bytes.count - mixed.count, 0))
        return world.pick([node.durableBytes, node.bytes, mixed, holed])
    }
}
