import PairSafeBase
import PairSafeSystem

/// A file, and the item that should now hold its content.
struct Original {
    let source: SourceWalk.Source
    let file: FileStatus.Identity
    let item: ItemID

    var isGone: Bool {
        do {
            _ = try Folder.current.status(of: source.path, followingLink: false)
            return false
        } catch {
            return error.isMissing
        }
    }
}

/// An `add` that then deletes the originals.
struct MovingIn: SafeOperation {
    let session: SafeSession
    let call: CallContext

    static func run(
        _ paths: [[UInt8]], into folder: [UInt8] = [], summingUp: Bool = false, in session: SafeSession,
        unless cancellation: Cancellation
    ) throws -> AddReport {
        var report = AddReport()
        do {
            try session.life.perform(cancellation) { call in
                try SummingUp.run(if: summingUp, call) { call in
                    let walk = try SourceWalk(paths, into: folder, besides: session.context.store.home, call: call)
                    let adding = FileAdding(walk, notesOriginals: true, session: session, call: call)
                    report = try adding.run()
                    try MovingIn(session: session, call: call).delete(
                        adding.originals, in: walk.folders, report: &report)
                }
            }
            return report
        } catch {
            let some = "\(counted(report.deleted, "original")) had been deleted by then. The others are untouched."
            session.context.person.notice(.notMoved, report.deleted == 0 ? "No original was deleted." : some)
            throw error
        }
    }

    /// Deletes each original whose item is durable on both machines and, read back, equals the file as it is now.
    /// Folders go if that empties them.
    private func delete(_ originals: [Original], in folders: [[UInt8]], report: inout AddReport)
        throws
    {
        try session.synchroniser.sync(call.cancellation)
        var tally = Tally(
            .verifying, on: meter, items: originals.count, total: originals.reduce(0) { $0 + $1.source.size })
        defer { tally.finish() }
        let ids = originals.map(\.item)
        var deleted: Set<FileStatus.Identity> = []
        for (index, original) in originals.enumerated() {
            try files.prepareReading(ids, at: index, during: call)
            defer { tally.advance(by: original.source.size) }
            // The person may have named one file twice.
            if deleted.contains(original.file), original.isGone { continue }
            do {
                try delete(original)
                deleted.insert(original.file)
                report.deleted += 1
            } catch let fault as Unusable {
                report.skipped += 1
                person.notice(.notMoved, "\(readable(original.source.path)) was not deleted: \(fault.reason).")
            }
        }
        for folder in folders.reversed() { try? Folder.current.remove(folder, isFolder: true) }
    }

    private func delete(_ original: Original) throws {
        let (file, path) = (try SourceFile(original.source), original.source.path)
        let isWhole = try survivesReading {
            // What counts is the copy on the disk, not the one in the cache.
            try files.checkChecksum(of: original.item, pastCache: true) { _ in try call.cancellation.check() }
        }
        guard isWhole else { throw Unusable(reason: "its copy in the safe is damaged or has been removed") }
        guard try files.reader(of: original.item).listing.size == file.status.size,
            try file.isContent(of: original.item, in: files, unless: call.cancellation), file.isUnchanged
        else { throw Unusable(reason: "it differs from its copy in the safe") }
        do throws(SystemError) {
            if try Folder.current.status(of: path, followingLink: false).isSameFile(as: file.status) {
                return try Folder.current.remove(path)
            }
        } catch {
            throw Unusable(reason: error.description)
        }
        throw Unusable(reason: "that name is a link, or another file by now")
    }
}
