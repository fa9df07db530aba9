import PairSafeBase
import PairSafeStore

/// One `add`: encrypts files into the safe, and makes them durable in batches.
final class FileAdding: SafeOperation {
    private static let batch: (items: Int, bytes: Int) = (1024, 64 << 20)

    let session: SafeSession
    let call: CallContext

    private(set) var originals: [Original] = []
    private let notesOriginals: Bool
    private let walk: SourceWalk
    private var adding: Adding
    private var report: AddReport = AddReport()
    private var tally: Tally
    private var staged: [ItemSet.Staged] = []
    private var stagedStems: Set<[UInt8]> = []
    private var stagedBytes: Int = 0
    private var stagedContents: [ImportFact] = []
    /// The batch before, which is being made durable while we encrypt the next.
    private var committing: (stems: Set<[UInt8]>, work: Background<[ItemMetadata]>)?
    private var forwarder: Forwarder
    private lazy var sourcesLeft: Int = walk.sources.count

    private var connection: Connection { session.context.connection }

    init(_ walk: SourceWalk, notesOriginals: Bool = false, session: SafeSession, call: CallContext) {
        (self.walk, self.notesOriginals, self.session, self.call) = (walk, notesOriginals, session, call)
        (adding, forwarder) = (Adding(session: session, call: call), Forwarder(session.context.conversation))
        tally = Tally(
            .adding, on: session.context.meter, items: walk.sources.count,
            total: walk.sources.reduce(0) { $0 + $1.size })
        report.skipped = walk.skipped
    }

    func run() throws -> AddReport {
        let plan = itemSet.unfinishedAdds.begin(walk.sources.map(\.planned))
        do {
            try addAll()
            itemSet.unfinishedAdds.finish(plan)
            return report
        } catch {
            let isLocked = session.life.lockReason != nil
            if !isLocked { itemSet.unfinishedAdds.finish(plan) }
            let missing = walk.sources.count - report.added - report.duplicates - (report.skipped - walk.skipped)
            if missing > 0, isLocked || report.added > 0 {
                let lack = UnfinishedAdds.lack(missing, of: walk.sources.count)
                person.notice(.partlyAdded, "The add was cut short, and \(lack). \(UnfinishedAdds.advice)")
            }
            throw error
        }
    }

    private func addAll() throws {
        try catchUp()
        let suspects = try checkRoom()
        do {
            try files.prepareReading(suspects[...], during: call)
        } catch let error as PairSafeError where error.kind == .refused {
            adding.mayCompare = false
        }
        defer {
            connection.send(.adding(items: tally.items, done: tally.total, total: tally.total))
            tally.finish()
        }
        do {
            for source in walk.sources {
                sourcesLeft -= 1
                let end = tally.done + source.size
                try addOrSkip(source)
                advance(by: end - tally.done)
                if isCommitDue { try startCommit() }
            }
            try commit()
        } catch {
            try? commit()
            throw error
        }
    }

    /// Refuses at once what cannot fit, leaving out files that may prove to be duplicates. Returns the items that
    /// those will be compared with.
    private func checkRoom() throws -> [ItemID] {
        var suspects: [ItemID] = []
        let uses = keys.readsAreSeen ? Dictionary(walk.sources.map { ($0.name, 1) }, uniquingKeysWith: +) : [:]
        let fresh = walk.sources.filter { source in
            let alike = itemSet.catalog.namesakes(of: source.name).items.filter { $0.size == source.size }
            // Going on after a lock must not cost a read, and the partner's yes, for each file that came before it.
            if uses[source.name] == 1,
                let own = alike.first(where: { itemSet.unfinishedAdds.made($0.id, from: source.stampOfItem) })
            {
                adding.knownDuplicates[source.name] = own.id
            } else {
                suspects += alike.map(\.id)
            }
            return alike.isEmpty
        }
        try files.checkCount(adding: fresh.count)
        try files.checkRoom(for: fresh.map(\.planned))
        return suspects
    }

    private func addOrSkip(_ source: SourceWalk.Source) throws {
        try call.cancellation.check()
        do {
            return try add(source)
        } catch let fault as Unusable {
            person.noticeSkipped(source.path, fault.reason)
        } catch let error as PairSafeError where error.cause == .noPart {
            person.noticeSkipped(source.path, "it cannot be compared with its namesake until that has synced")
        }
        report.skipped += 1
    }

    private func add(_ source: SourceWalk.Source) throws {
        let file = try SourceFile(source)
        let stem = ItemName.stem(source.name)
        if stagedStems.contains(stem) || committing?.stems.contains(stem) == true { try commit() }

        let marker = ContentMarker(withDigest: false)
        let outcome = try adding.stage(
            .file(file, marker, progress: noteProgress, written: forward), named: source.name, expected: sourcesLeft + 1
        )
        let id: ItemID
        switch outcome {
        case .duplicate(let same):
            id = same
            report.duplicates += 1
        case .staged(let new):
            id = new.entry.id
            staged.append(new)
            stagedContents.append(.item(id, marker.finish()))
            stagedStems.insert(stem)
            stagedBytes += new.entry.size
            if new.listing.name != source.name { person.noticeRenamed(source.name, to: new.listing.name) }
        }
        if notesOriginals { originals.append(Original(source: source, file: file.status.identity, item: id)) }
    }

    private func noteProgress(_ bytes: Int) throws {
        try call.cancellation.check()
        advance(by: bytes)
    }

    private func forward(_ part: ItemWriter.Part) {
        guard keys.allowsForwarding else { return }
        if part.offset == 0 { itemSet.noteForwarded(part.entry.id) }
        forwarder.forward(part)
    }

    /// While the disk is busy with one batch the next may grow, since waiting would leave the link idle.
    private var isCommitDue: Bool {
        let scale = committing?.work.isDone == false ? 8 : 1
        return staged.count >= Self.batch.items * min(scale, 3) || stagedBytes >= Self.batch.bytes * scale
    }

    private func commit() throws {
        try startCommit()
        try finishCommit()
    }

    private func startCommit() throws {
        forwarder.flush()
        try finishCommit()
        guard !staged.isEmpty else { return }
        let work = Background("commit", on: call.scheduler) { [itemSet, staged, stagedContents] in
            itemSet.importMemory.noteAdded(stagedContents)
            try itemSet.commitAdded(staged)
            return staged.map(\.listing)
        }
        committing = (stagedStems, work)
        (staged, stagedStems, stagedBytes, stagedContents) = ([], [], 0, [])
    }

    private func finishCommit() throws {
        guard let listings = try committing.take()?.work.wait() else { return }
        report.added += listings.count
        report.bytes += listings.reduce(0) { $0 + $1.size }
    }

    private func advance(by bytes: Int) {
        guard tally.advance(by: bytes) else { return }
        connection.send(.adding(items: tally.items, done: min(tally.done, tally.total - 1), total: tally.total))
    }
}
