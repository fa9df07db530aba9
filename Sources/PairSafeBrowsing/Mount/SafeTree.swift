import PairSafe
import PairSafeMedia
import PairSafeSystem

/// An open safe as a tree of files, kept up with every change.
final class SafeTree: FileTree {
    private struct FolderContents {
        let entries: [FolderEntry]
        let byName: [[UInt8]: Node]
    }

    /// Each reader holds a descriptor, and a program that opens many files must not use up ours.
    private static let mostReaders: Int = 16

    private let safe: OpenSafe
    private let permit: ExportPermit
    private let changes: ChangeStream
    private let mounted: Int64 = SystemScheduler().date
    private var isStale: Bool = true
    private var folders: ItemFolders = ItemFolders(items: [])
    /// A number is never used twice: an open file must not turn into another item.
    private var children: [UInt64: ItemFolders.Child] = [Node.rootNumber: .folder([])]
    private var numbers: [ItemFolders.Identity: UInt64] = [:]
    private var listings: [UInt64: FolderContents] = [:]
    /// Files that the partner of a strict safe did not let us read. Programs retry, and each try would ask again.
    private var refused: Set<UInt64> = []
    /// The one used last comes last.
    private var readers: [(file: UInt64, reader: ContentReader)] = []

    init(safe: OpenSafe, permit: ExportPermit) {
        (self.safe, self.permit, changes) = (safe, permit, ChangeStream(of: safe, following: [.items]))
    }

    var isRevoked: Bool { safe.lockReason != nil || !permit.isValid }

    func node(_ number: UInt64) throws(SystemError) -> Node { node(number, for: try child(number)) }

    func node(named name: [UInt8], in folder: UInt64) throws(SystemError) -> Node {
        guard let node = try listing(of: folder).byName[name] else { throw .noSuchNode }
        return node
    }

    func entries(of folder: UInt64) throws(SystemError) -> [FolderEntry] { try listing(of: folder).entries }

    func open(_ file: UInt64) throws(SystemError) { _ = try child(file) }

    func read(_ file: UInt64, into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError) -> Int {
        guard case .item(let item)? = try? child(file), !refused.contains(file) else { throw .unreadableItem }
        safe.noteActivity()
        guard offset < item.size || item.isDamaged else { return 0 }
        do {
            let kept = readers.firstIndex { $0.file == file }.map { readers.remove(at: $0).reader }
            let reader = try kept ?? safe.reader(of: item)
            readers = readers.suffix(Self.mostReaders - 1) + [(file, reader)]
            // Getting the reader may have waited for the partner.
            guard !isRevoked else { throw SystemError.unreadableItem }
            return try reader.read(into: buffer, at: offset)
        } catch {
            if (error as? PairSafeError)?.kind == .refused { refused.insert(file) }
            throw .unreadableItem
        }
    }

    private func child(_ number: UInt64) throws(SystemError) -> ItemFolders.Child {
        try catchUp()
        switch children[number] {
        case .folder(let path) where folders.hasFolder(path): return .folder(path)
        case .item(let known):
            let child = folders.current(known).map(ItemFolders.Child.item)
            guard let child else { throw .noSuchNode }
            children[number] = child
            return child
        case .folder, nil: throw .noSuchNode
        }
    }

    private func catchUp() throws(SystemError) {
        guard !changes.next(until: .zero).isEmpty || isStale else { return }
        guard let items = try? safe.items() else { throw .unreadableItem }
        (isStale, folders, listings, readers) = (false, ItemFolders(items: items), [:], [])
    }

    private func listing(of folder: UInt64) throws(SystemError) -> FolderContents {
        guard case .folder(let path) = try child(folder) else { throw .noSuchNode }
        if let listing = listings[folder] { return listing }
        let entries = folders.children(of: path).map { FolderEntry(name: $0, node: node(number(of: $1), for: $1)) }
        let listing = FolderContents(
            entries: entries, byName: Dictionary(entries.map { ($0.name, $0.node) }) { first, _ in first })
        listings[folder] = listing
        return listing
    }

    private func number(of child: ItemFolders.Child) -> UInt64 {
        let identity = ItemFolders.Identity(child)
        if let number = numbers[identity] {
            children[number] = child
            return number
        }
        let number = Node.rootNumber + UInt64(children.count)
        (numbers[identity], children[number]) = (number, child)
        return number
    }

    private func node(_ number: UInt64, for child: ItemFolders.Child) -> Node {
        switch child {
        case .folder: Node(number: number, size: nil, modified: mounted)
        case .item(let item): Node(number: number, size: item.size, modified: item.modified)
        }
    }
}
