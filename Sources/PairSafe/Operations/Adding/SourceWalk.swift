import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// Finds the plain files under the paths that a person gave. Only a link that they named is followed.
struct SourceWalk {
    /// A path that the person gave.
    final class Origin {
        let path: [UInt8]
        /// With a final slash, and the same however it was typed.
        private(set) lazy var resolvedPath: [UInt8] = ((try? Folder.resolve(path)) ?? path) + [ItemName.separator]

        init(_ path: [UInt8]) { self.path = path }

        var isThere: Bool { (try? Folder.current.folder(path, followingLink: true).names().isEmpty) == false }
    }

    struct Source {
        let origin: Origin
        let path: [UInt8]
        var name: [UInt8]
        let status: FileStatus
        let isNamedByPerson: Bool
        /// If set, `path` and `status` are those of its archive.
        var member: ImportPlan.Member?
        var notes: ImportPlan.Notes = ImportPlan.Notes()

        var size: Int { member?.size ?? status.size }
        var shownPath: [UInt8] { member.map { path + [ItemName.separator] + $0.path } ?? path }
        var planned: AddingPlans.File { AddingPlans.File(name: name, size: size) }

        /// It uses neither the inode nor the device, which a phone changes at every mount.
        var stampOfFile: FileStamp? {
            let file = origin.resolvedPath + path.dropFirst(origin.path.count).drop { $0 == ItemName.separator }
            return stamp(of: member.map { file + "/\($0.number)/".utf8 + $0.path } ?? file)
        }

        /// That of an item which was made from this file.
        var stampOfItem: FileStamp? {
            if let member { return ItemMetadata(of: member, named: name, added: 0, by: .initiator).stamp }
            return ItemMetadata(of: status, named: name, added: 0, by: .initiator).stamp
        }

        private func stamp(of name: [UInt8]) -> FileStamp? {
            ImportFact.stamp(
                name: name[...], size: size, seconds: status.modifiedSeconds, nanoseconds: status.modifiedNanoseconds)
        }
    }

    private(set) var sources: [Source] = []
    /// Each before those inside it.
    private(set) var folders: [[UInt8]] = []
    private(set) var skipped: Int = 0
    private(set) var ignored: Int = 0
    private let isIgnored: ((ArraySlice<UInt8>) -> Bool)?
    private let call: CallContext
    private let home: any Disk
    private let mostSources: Int

    /// `isIgnored` gets the last part of each name. With it, empty folders are not worth a notice either.
    init(
        _ paths: [[UInt8]], into folder: [UInt8] = [], ignoring isIgnored: ((ArraySlice<UInt8>) -> Bool)? = nil,
        besides home: HomeFolder, call: CallContext
    ) throws {
        (self.call, self.isIgnored) = (call, isIgnored)
        (self.home, mostSources) = (home.disk, home.capacity.items)
        let start = try Self.start(ofNamesIn: folder)
        for path in paths {
            var last = path.split(separator: ItemName.separator).last ?? []
            if ItemName.isDots(last) {
                last = (try? Folder.resolve(path))?.split(separator: ItemName.separator).last ?? []
            }
            if isInHome(path) {
                skip(path, "it holds this machine's keys")
            } else {
                try visit(path, name: start + last, level: 0, from: Origin(path))
            }
        }
    }

    /// The folder with a final slash, or nothing for the top of the safe. Spare slashes do not matter.
    static func start(ofNamesIn folder: [UInt8]) throws -> [UInt8] {
        let parts = folder.split(separator: ItemName.separator).filter { $0 != [0x2e] }
        guard !parts.isEmpty else { return [] }
        let name = Array(parts.joined(separator: [ItemName.separator]))
        try ItemName.check(name)
        return name + [ItemName.separator]
    }

    /// Puts what the plan names in the place of what was found. An archive chooses its members' names.
    mutating func follow(_ plan: ImportPlan) throws {
        for (path, reason) in plan.skipped { skip(path, reason) }
        let found = exchange(&sources, with: [])
        for entry in plan.entries {
            var source = found[entry.found]
            (source.member, source.notes, source.name) = (entry.member, entry.notes, ItemName.tamed(entry.name))
            if let isIgnored, entry.member?.path.split(separator: ItemName.separator).contains(where: isIgnored) == true
            {
                ignored += 1
            } else if !ItemName.isWithinLimits(source.name) {
                skip(source.shownPath, "the limits are 4,096 bytes a path and 256 folder levels")
            } else if source.size > Limits.itemBytes {
                skip(source.shownPath, "the limit is 1 TiB an item")
            } else {
                sources.append(source)
            }
        }
        guard sources.count <= mostSources else { throw StoreError.limit(.items) }
    }

    private mutating func visit(_ path: [UInt8], name: [UInt8], level: Int, from origin: Origin) throws {
        try call.cancellation.check()
        if isIgnored?(name[(name.lastIndex(of: ItemName.separator).map { $0 + 1 } ?? 0)...]) == true {
            ignored += 1
            return
        }
        guard sources.count <= mostSources else { throw StoreError.limit(.items) }
        guard name.count <= Limits.pathBytes else { return skip(path, "the limit is 4,096 bytes a path") }
        guard ItemName.isWithinLimits(name) else { return skip(path, "the limit is 256 folder levels") }
        var children: [[UInt8]] = []
        do throws(SystemError) {
            let status = try Folder.current.status(of: path, followingLink: level == 0)
            switch status.kind {
            case .regular where status.size > Limits.itemBytes: skip(path, "the limit is 1 TiB an item")
            case .regular:
                sources.append(
                    Source(origin: origin, path: path, name: name, status: status, isNamedByPerson: level == 0))
            case .link: skip(path, "it is a link; name it yourself to add what it leads to")
            case .pipe, .other: skip(path, "it is not a plain file")
            case .folder where home.isHome(status): skip(path, "it holds this machine's keys")
            case .folder:
                children = try Folder.current.folder(path, followingLink: level == 0).names()
                if !children.isEmpty { folders.append(path) }
                if children.isEmpty, isIgnored == nil {
                    call.person.notice(.emptyFolder, "\(readable(path)) is empty; a safe holds only files.")
                }
            }
        } catch {
            skip(path, error.description)
        }
        for child in children.sorted(by: { $0.precedes($1) }) {
            try visit(Self.join(path, child), name: Self.join(name, child), level: level + 1, from: origin)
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
