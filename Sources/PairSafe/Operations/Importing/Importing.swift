import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// One `import`: adds the files whose content the safe has never had.
final class Importing: SafeOperation {
    private typealias Source = SourceWalk.Source

    let session: SafeSession
    let call: CallContext

    private let options: ImportOptions
    private let walk: SourceWalk
    private let writer: ItemWriter
    private let buffer: PlaintextBuffer = PlaintextBuffer(count: 1 << 20)
    private var known: KnownContent
    private var batch: ImportBatch
    private var tally: Tally
    private var report: ImportReport = ImportReport()
    private var sourcesLeft: Int = 0

    private var comparing: Comparing { Comparing(session: session, call: call) }

    init(_ paths: [[UInt8]], options: ImportOptions, guide: (any ImportGuide)?, session: SafeSession, call: CallContext)
        throws
    {
        if let album = options.album, !AlbumFilings.isName(album) {
            throw PairSafeError(
                .usage, "bad-name", "An album's name has 1 to 255 bytes and no \"/\", and is not \".\" or \"..\".")
        }
        (self.options, self.session, self.call) = (options, session, call)
        var walk = try SourceWalk(
            paths, into: options.folder, ignoring: Clutter.includes, besides: session.context.store.home, call: call)
        if let guide {
            call.cancellation.whenCancelled(guide.cancel)
            let plan = try guide.plan(for: walk.sources.map { .init(path: $0.path, name: $0.name, size: $0.size) })
            try walk.follow(plan)
            (report.sidecars, report.unmatched) = (plan.sidecars, plan.unmatched)
        }
        self.walk = walk
        (known, writer) = (try KnownContent(in: session.context.items), session.context.items.files.makeWriter())
        if options.takesDiscarded { known.forgetFiles() }
        (batch, tally) = (ImportBatch(at: call.scheduler.now), Tally(.adding, on: session.context.meter))
        (report.skipped, report.ignored) = (walk.skipped, walk.ignored)
    }

    /// `judge` is asked before anything is read that the partner would see. Without one, nothing such is read.
    func run(asking judge: (any BlockingPerson)?) throws -> ImportReport {
        do {
            try catchUp()
            let sources = walk.sources.filter { source in
                if source.notes.isDiscarded, leavesOut(foundIn: .trash) { return false }
                guard let content = known.content(ofFile: source.stampOfFile) else { return true }
                passOnNotes(of: source, with: content)
                return !leavesOut(foundIn: known.place(of: content))
            }
            if sources.isEmpty { try commit() } else { try bringIn(sources, asking: judge) }
            // A lock empties the catalog, and the counts would then be wrong.
            try keys.checkOpen()
            return report
        } catch {
            try? commit()
            if session.life.lockReason != nil || report.imported > 0 {
                person.notice(
                    .partlyAdded,
                    "The import was cut short after \(counted(report.imported, "item")). Run it again, and it goes on.")
            }
            throw error
        }
    }

    private func bringIn(_ sources: [Source], asking judge: (any BlockingPerson)?) throws {
        // What the partner has just added may be among them.
        _ = try session.synchroniser.awaitItems(during: call)
        known.survey()
        try comparing.offerToRead(for: sources, asking: judge, known: &known)
        try checkRoom(for: sources)
        (tally.items, tally.total) = (sources.count, sources.reduce(0) { $0 + $1.size })
        defer {
            session.context.connection.send(.adding(items: tally.items, done: tally.total, total: tally.total))
            tally.finish()
        }
        var rest = sources[...]
        while let source = rest.popFirst() {
            try call.cancellation.check()
            let end = tally.done + source.size
            sourcesLeft = rest.count
            do {
                try bringIn(source)
            } catch let fault as Unusable {
                skip(source, for: fault, before: &rest)
            }
            advance(by: end - tally.done)
            if batch.isDue(at: call.scheduler.now) { try commit() }
        }
        try commit()
    }

    /// Refuses at once what cannot fit. Only files with a size of their own are sure to be new.
    private func checkRoom(for sources: [Source]) throws {
        var sizes: Set<Int> = []
        let fresh = sources.filter {
            !known.hasAny(ofSize: $0.size) && known.lookalike($0.stampOfItem) == nil && sizes.insert($0.size).inserted
        }
        try files.checkCount(adding: fresh.count)
        try files.checkRoom(for: fresh.map(\.planned))
    }

    /// A device that has been unplugged is one piece of news, not one for each of its files.
    private func skip(_ source: Source, for fault: Unusable, before rest: inout ArraySlice<Source>) {
        let others =
            source.origin.isThere || source.member != nil ? 0 : rest.prefix { $0.origin === source.origin }.count
        rest = rest.dropFirst(others)
        report.skipped += 1 + others
        guard others > 0 else { return person.noticeSkipped(source.shownPath, fault.reason) }
        person.notice(
            .skipped,
            "Skipped \(counted(1 + others, "file")): \(readable(source.origin.path)) is no longer there. "
                + "Connect it, and import again.")
    }

    private func bringIn(_ source: Source) throws {
        var content = known.content(ofFile: source.stampOfFile)
        // A slow device is read only once if the size shows that the file is new.
        if content == nil, known.hasAny(ofSize: source.size) || known.lookalike(source.stampOfItem) != nil {
            let file = try DeviceFile(source)
            try drain(file, counting: true)
            content = try confirmedContent(of: file, from: source)
        }
        if let content, try isLeftOut(content, of: source) { return }
        if batch.hasNamesake(of: source.name) { try commit() }
        let name = itemSet.catalog.namesakes(of: source.name).freeName
        guard name.count <= Limits.pathBytes else { throw Unusable(reason: "the limit is 4,096 bytes a path") }
        try keys.prepareAdding(sourcesLeft + 1, during: call)

        let file = try DeviceFile(source)
        var listing = file.listing(named: name, added: call.scheduler.date, by: itemSet.side)
        let entry = try writer.stage(stream: &listing) { try read(into: $0, from: file, counting: content == nil) }
        do {
            let staged = try confirmedContent(of: file, from: source, earlier: content)
            if staged != content, try isLeftOut(staged, of: source) { return writer.discard(entry.id) }
            if known.hasUnreadItems(ofSize: staged.size) { report.uncompared += 1 }
            if name != source.name { report.renamed += 1 }
            known.learn(.item(entry.id, staged))
            known.staged.insert(entry.id)
            batch.add((entry, listing))
            if let album = options.album { batch.notes.file(entry.id, in: album) }
            batch.notes.add(source.notes, to: entry.id, with: staged, known: known)
        } catch {
            writer.discard(entry.id)
            throw error
        }
    }

    /// Call once `file` has been read. If it was not steady, only two readings that agree show that it is whole.
    private func confirmedContent(of file: DeviceFile, from source: Source, earlier: ContentMark? = nil) throws
        -> ContentMark
    {
        let (content, isSteady) = file.finish()
        if isSteady {
            // A clock that counts whole seconds would hide a change that follows at once.
            let isRecent =
                file.status.modifiedNanoseconds == 0
                && (call.scheduler.date - 2...call.scheduler.date + 2).contains(file.status.modifiedSeconds)
            if !isRecent, file.status.hasSameContent(as: source.status), let stamp = source.stampOfFile {
                known.learn(.file(stamp, content))
            }
        } else if content != earlier {
            let again = try DeviceFile(source)
            try drain(again, counting: false)
            guard again.finish().content == content else {
                throw Unusable(reason: "it changed while it was being read")
            }
        }
        return content
    }

    private func isLeftOut(_ content: ContentMark, of source: Source) throws -> Bool {
        try comparing.readItems(like: content, known: &known)
        passOnNotes(of: source, with: content)
        // A likeness is judged afresh each time. Remembered as content, it would keep that out under every name.
        let lookalike = content.size == source.size ? known.lookalike(source.stampOfItem) : nil
        return leavesOut(foundIn: known.place(of: content) ?? lookalike.flatMap(known.place(of:)))
    }

    /// An export holds a picture once for its year, and again for each album.
    private func passOnNotes(of source: Source, with content: ContentMark) {
        guard source.notes != ImportPlan.Notes(), let id = known.itemInSafe(with: content) else { return }
        batch.notes.add(source.notes, to: id, with: content, known: known)
    }

    /// Counts the file if so.
    private func leavesOut(foundIn place: KnownContent.Place?) -> Bool {
        switch place {
        case .safe: report.present += 1
        case .trash where !options.takesDiscarded: report.trashed += 1
        case .removed where !options.takesDiscarded: report.removed += 1
        default: return false
        }
        return true
    }

    private func drain(_ file: DeviceFile, counting: Bool) throws {
        var size = 0
        while case let count = try read(into: buffer.bytes, from: file, counting: counting), count > 0 {
            size += count
            guard size <= Limits.itemBytes else { throw Unusable(reason: "the limit is 1 TiB an item") }
        }
    }

    private func read(into buffer: UnsafeMutableRawBufferPointer, from file: DeviceFile, counting: Bool) throws -> Int {
        try fill(buffer, unless: call.cancellation) { rest in
            let count = try file.read(into: rest)
            advance(by: counting ? count : 0)
            return count
        }
    }

    private func commit() throws {
        let full = batch
        batch = ImportBatch(at: call.scheduler.now)
        try full.commit(to: itemSet, known: &known)
        report.imported += full.staged.count
        report.bytes += full.bytes
    }

    private func advance(by bytes: Int) {
        guard tally.advance(by: bytes) else { return }
        session.context.connection.send(
            .adding(items: tally.items, done: min(tally.done, tally.total - 1), total: tally.total))
    }
}
