import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// Finds the plain files under the paths that a person gave. Only a link that they named is followed.
struct SourceWalk {
    struct Source {
        let path: [UInt8]
        let name: [UInt8]
        let size: Int
        let isNamedByPerson: Bool

        var planned: AddingPlans.File { AddingPlans.File(name: name, size: size) }
    }

    private(set) var sources: [Source] = []
    /// Each before those inside it.
    private(set) var folders: [[UInt8]] = []
    private(set) var skipped: Int = 0
    private let call: CallContext
    private let home: any Disk
    private let mostSources: Int

    init(_ paths: [[UInt8]], besides home: HomeFolder, call: CallContext) throws {
        self.call = call
        (self.home, mostSources) = (home.disk, home.capacity.items)
        for path in paths {
            var last = path.split(separator: ItemName.separator).last ?? []
            if ItemName.isDots(last) {
                last = (try? Folder.resolve(path))?.split(separator: ItemName.separator).last ?? []
            }
            if isInHome(path) {
                skip(path, "it holds this machine's keys")
            } else {
                try visit(path, name: Array(last), level: 0)
            }
        }
    }

    private mutating func visit(_ path: [UInt8], name: [UInt8], level: Int) throws {
        try call.cancellation.check()
        guard sources.count <= mostSources else { throw StoreError.limit(.items) }
        guard name.count <= Limits.pathBytes else { return skip(path, "the limit is 4,096 bytes a path") }
        guard level <= Limits.folderLevels else { return skip(path, "the limit is 256 folder levels") }
        var children: [[UInt8]] = []
        do throws(SystemError) {
            let status = try Folder.current.status(of: path, followingLink: level == 0)
            switch status.kind {
            case .regular where status.size > Limits.itemBytes: skip(path, "the limit is 1 TiB an item")
            case .regular:
                sources.append(Source(path: path, name: name, size: status.size, isNamedByPerson: level == 0))
            case .link: skip(path, "it is a link; name it yourself to add what it leads to")
            case .pipe, .other: skip(path, "it is not a plain file")
            case .folder where home.isHome(status): skip(path, "it holds this machine's keys")
            case .folder:
                children = try Folder.current.folder(path, followingLink: level == 0).names()
                if !children.isEmpty { folders.append(path) }
                if children.isEmpty {
                    call.person.notice(.emptyFolder, "\(readable(path)) is empty; a safe holds only files.")
                }
            }
        } catch {
            skip(path, error.description)
        }
        for child in children.sorted(by: { $0.precedes($1) }) {
            try visit(Self.join(path, child), name: Self.join(name, child), level: level + 1)
        }
    }

    private func isInHome(_ path: [UInt8]) -> Bool {
        guard let resolved = try? Folder.resolve(path) else { return false }
        return resolved.indices.dropFirst().contains { end in
            resolved[end] == ItemName.separator
                && (try? Folder.current.status(of: Array(resolved[..<end]), followingLink: true)).map(home.isHome)
                    == true
        }
    }

    private mutating func skip(_ path: [UInt8], _ reason: String) {
        skipped += 1
        call.person.noticeSkipped(path, reason)
    }

    private static func join(_ folder: [UInt8], _ name: [UInt8]) -> [UInt8] {
        folder.isEmpty || folder.last == ItemName.separator ? folder + name : folder + [ItemName.separator] + name
    }
}
