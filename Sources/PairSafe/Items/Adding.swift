import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

extension SafeSession {
    package func add(_ paths: [[UInt8]], cancellation: Cancellation) throws -> AddReport {
        try perform(cancellation) { call in
            let walk = try SourceWalk(paths, in: machine.environment, call: call)
            return try Adding(visit: self, call: call, walk: walk, notesOriginals: false).run()
        }
    }

    /// What the partner sent under the ID of an item that we are adding would be staged in that item's place.
    func refuseOwnIDs(_ entries: [SetEntry]) throws {
        try contents.refuseReserved(entries)
        let clashes = state.withLock { state in entries.map(\.id).filter(state.forwarded.contains) }
        let isAnswer = contents.items.look { index in
            clashes.allSatisfy { [.held, .removed].contains(index.standing(of: $0)) }
        }
        guard isAnswer else { throw ProtocolError.outOfTurn }
    }
}

/// One `add`: encrypts files into the safe, and makes them durable in batches.
final class Adding {
    private static let batch: (items: Int, bytes: Int) = (1024, 64 << 20)

    private(set) var originals: [Original] = []
    private let notesOriginals: Bool
    private let visit: SafeSession
    private let call: CallContext
    private let walk: SourceWalk
    private let writer: ItemWriter
    private var report: AddReport = AddReport()
    private var tally: Tally
    private var staged: [(entry: SetEntry, listing: ItemMetadata)] = []
    private var stagedStems: Set<[UInt8]> = []
    private var stagedBytes: Int = 0
    /// The batch before, which is being made durable while we encrypt the next.
    private var committing: (stems: Set<[UInt8]>, work: Background<[ItemMetadata]>)?
    private var forwarder: Forwarder
    /// In a strict safe, comparing a file with its namesake is a read, which the partner may refuse.
    private var mayCompare: Bool = true
    private lazy var sourcesLeft: Int = walk.sources.count

    private var contents: ItemSet { visit.contents }

    init(visit: SafeSession, call: CallContext, walk: SourceWalk, notesOriginals: Bool) {
        self.notesOriginals = notesOriginals
        self.visit = visit
        self.call = call
        self.walk = walk
        writer = ItemWriter(store: visit.contents.items, keys: visit.keys)
        forwarder = Forwarder(visit.conversation)
        tally = Tally(
            .adding, on: visit.meter, items: walk.sources.count, total: walk.sources.reduce(0) { $0 + $1.size })
        report.skipped = walk.skipped
    }

    func run() throws -> AddReport {
        let plans = AddingPlans(of: contents.items)
        // An add that fits must not fail for want of room for its plan.
        let plan = try? visit.keys.logKeys().first.map {
            try plans.begin(walk.sources.map { .init(name: $0.name, size: $0.size) }, key: $0)
        }
        do {
            try addAll()
            if let plan { try? plans.finish(plan) }
            return report
        } catch {
            let isLocked = visit.lockReason != nil
            if let plan, !isLocked { try? plans.finish(plan) }
            let missing = walk.sources.count - report.added - report.duplicates - (report.skipped - walk.skipped)
            if missing > 0, isLocked || report.added > 0 {
                let lack = UnfinishedAdds.lack(missing, of: walk.sources.count)
                call.person.notice("partly-added", "The add was cut short, and \(lack). \(UnfinishedAdds.advice)")
            }
            throw error
        }
    }

    private func addAll() throws {
        try visit.catchUp(during: call)
        let suspects = try checkRoom()
        do {
            try visit.prepareReading(suspects[...], during: call)
        } catch let error as PairSafeError where error.kind == .refused {
            mayCompare = false
        }
        defer {
            visit.connection.send(.adding(items: tally.items, done: tally.total, total: tally.total))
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
        let fresh = walk.sources.filter { source in
            let alike = contents.catalog.namesakes(of: source.name).items.filter { $0.size == source.size }
            suspects += alike.map(\.id)
            return alike.isEmpty
        }
        try contents.items.checkCount(adding: fresh.count)
        try contents.items.checkRoom(for: fresh)
        return suspects
    }

    private func addOrSkip(_ source: SourceWalk.Source) throws {
        try call.cancellation.check()
        do {
            return try add(source)
        } catch let fault as Unusable {
            call.person.noticeSkipped(source.path, fault.reason)
        } catch let error as PairSafeError where error.code == "no-part" {
            call.person.noticeSkipped(source.path, "it cannot be compared with its namesake until that has synced")
        }
        report.skipped += 1
    }

    private func add(_ source: SourceWalk.Source) throws {
        let file = try SourceFile(source)
        let stem = ItemName.stem(source.name)
        if stagedStems.contains(stem) || committing?.stems.contains(stem) == true { try commit() }

        let (namesakes, name) = contents.catalog.namesakes(of: source.name)
        if let same = try namesakes.first(where: { try $0.size == file.status.size && hasSameContent($0.id, as: file) })
        {
            if notesOriginals { originals.append(Original(source: source, file: file.status.identity, item: same.id)) }
            report.duplicates += 1
            return call.person.noticeDuplicate(source.name)
        }
        guard name.count <= Limits.pathBytes else { throw Unusable(reason: "the limit is 4,096 bytes a path") }
        let listing = file.listing(named: name, added: call.scheduler.date, by: visit.safe.side)
        try visit.prepareAdding(sourcesLeft + 1, during: call)
        let entry = try encrypt(file, as: listing)
        if notesOriginals { originals.append(Original(source: source, file: file.status.identity, item: entry.id)) }
        staged.append((entry, listing))
        stagedStems.insert(stem)
        stagedBytes += entry.size
        if name != source.name { call.person.noticeRenamed(source.name, to: name) }
    }

    private func encrypt(_ file: SourceFile, as listing: ItemMetadata) throws -> SetEntry {
        try file.stage(listing, with: writer, in: contents.items) { count in
            try call.cancellation.check()
            advance(by: count)
        } written: { part in
            // With the ciphertext of an item that never comes to exist, the partner could announce its ID as their own
            // and be given its part.
            guard !visit.keys.isStrict else { return }
            if part.offset == 0 { visit.state.withLock { _ = $0.forwarded.insert(part.entry.id) } }
            forwarder.forward(part)
        }
    }

    private func hasSameContent(_ id: ItemID, as file: SourceFile) throws -> Bool {
        guard mayCompare else { throw Unusable(reason: "comparing it with its namesake was not allowed") }
        return try contents.hasContent(id, of: file, unless: call.cancellation)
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
        let work = Background("commit", on: call.scheduler) { [visit, staged] in
            try visit.contents.commitAdded(staged)
            visit.state.withLock { $0.forwarded.subtract(staged.lazy.map(\.entry.id)) }
            return staged.map(\.listing)
        }
        committing = (stagedStems, work)
        (staged, stagedStems, stagedBytes) = ([], [], 0)
    }

    private func finishCommit() throws {
        guard let listings = try committing.take()?.work.wait() else { return }
        report.added += listings.count
        report.bytes += listings.reduce(0) { $0 + $1.size }
    }

    private func advance(by bytes: Int) {
        guard tally.advance(by: bytes) else { return }
        visit.connection.send(.adding(items: tally.items, done: min(tally.done, tally.total - 1), total: tally.total))
    }
}
