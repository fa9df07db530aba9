import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

extension Visit {
    package func add(_ paths: [[UInt8]], cancellation: Cancellation) throws -> AddReport {
        try perform(cancellation) { call in
            let walk = try SourceWalk(paths, home: machine.surroundings.disk, call: call)
            return try Adding(visit: self, call: call, walk: walk).run()
        }
    }
}

/// One `add`: encrypts files into the safe, and makes them durable in batches.
private final class Adding {
    private static let batch: (items: Int, bytes: Int) = (1024, 64 << 20)

    /// A fault of the file being added. It costs that file alone, whereas a fault of the home ends the command.
    private struct Unusable: Error {
        let reason: String
    }

    private let visit: Visit
    private let call: Call
    private let walk: SourceWalk
    private let writer: ItemWriter
    private var report: AddReport = AddReport()
    private var tally: Tally
    private var staged: [(entry: Entry, listing: Listing)] = []
    private var stagedStems: Set<[UInt8]> = []
    private var stagedBytes: Int = 0
    /// In a strict safe, comparing a file with its namesake is a read, which the partner may refuse.
    private var mayCompare: Bool = true
    private lazy var sourcesLeft: Int = walk.sources.count
    private lazy var comparisonBuffer: PlaintextBuffer = PlaintextBuffer(count: ItemFormat.chunkSize)

    private var contents: Contents { visit.contents }

    init(visit: Visit, call: Call, walk: SourceWalk) {
        self.visit = visit
        self.call = call
        self.walk = walk
        writer = ItemWriter(store: visit.contents.items, keys: visit.keys)
        tally = Tally(
            .adding, on: visit.meter, items: walk.sources.count, total: walk.sources.reduce(0) { $0 + $1.size })
        report.skipped = walk.skipped
    }

    func run() throws -> AddReport {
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
                if staged.count >= Self.batch.items || stagedBytes >= Self.batch.bytes { try commit() }
            }
            try commit()
            return report
        } catch {
            try? commit()
            if report.added > 0 {
                call.attendant.notice("partly-added", "\(counted(report.added, "item")) had been added by then.")
            }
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
        let needed = fresh.reduce(0) { $0 + ItemFormat.storedSize(content: $1.size, sealedListSize: $1.name.count) }
        let spare = try contents.items.spareBytes()
        guard needed == 0 || needed <= spare else { throw StoreError.noRoom(missing: needed - spare) }
        return suspects
    }

    private func addOrSkip(_ source: SourceWalk.Source) throws {
        try call.cancellation.check()
        do {
            return try add(source)
        } catch let fault as Unusable {
            call.attendant.noticeSkipped(source.path, fault.reason)
        } catch let error as PairSafeError where error.code == "no-part" {
            call.attendant.noticeSkipped(source.path, "it cannot be compared with its namesake until that has synced")
        } catch StoreError.sourceChanged {
            call.attendant.noticeSkipped(source.path, "it changed while it was being read")
        }
        report.skipped += 1
    }

    private func add(_ source: SourceWalk.Source) throws {
        let file = try reading { try Folder.current.openForReading(source.path, followingLink: source.isNamedByPerson) }
        let status = try reading { try file.status() }
        guard status.kind == .regular else { throw Unusable(reason: "it is not a plain file") }
        let stem = ItemName.stem(source.name)
        if stagedStems.contains(stem) { try commit() }

        let (namesakes, name) = contents.catalog.namesakes(of: source.name)
        if try namesakes.contains(where: { try $0.size == status.size && hasSameContent($0.id, as: file) }) {
            report.duplicates += 1
            return call.attendant.noticeDuplicate(source.name)
        }
        guard name.count <= Limits.pathBytes else { throw Unusable(reason: "the limit is 4,096 bytes a path") }
        try contents.items.checkCount(adding: staged.count + 1)
        let listing = Listing(
            name: name, size: status.size, modifiedSeconds: status.modifiedSeconds,
            modifiedNanoseconds: status.modifiedNanoseconds, added: call.scheduler.date, adder: visit.safe.side)
        try visit.prepareAdding(sourcesLeft + 1, during: call)
        let entry = try encrypt(file, as: listing)
        guard (try? file.status())?.hasSameContent(as: status) == true else {
            contents.items.discardStaged(entry.id)
            throw StoreError.sourceChanged
        }
        staged.append((entry, listing))
        stagedStems.insert(stem)
        stagedBytes += entry.size
        if name != source.name { call.attendant.noticeRenamed(source.name, to: name) }
    }

    private func encrypt(_ file: File, as listing: Listing) throws -> Entry {
        var offset = 0
        return try writer.stage(listing) { buffer in
            try call.cancellation.check()
            let count = try reading { try file.read(into: buffer, at: offset) }
            offset += count
            advance(by: count)
            return count
        }
    }

    private func hasSameContent(_ id: ItemID, as file: File) throws -> Bool {
        guard mayCompare else { throw Unusable(reason: "comparing it with its namesake was not allowed") }
        return try contents.hasContent(id, unless: call.cancellation) { offset, count in
            let filled = try reading { try file.read(into: comparisonBuffer.prefix(count), at: offset) }
            return UnsafeRawBufferPointer(comparisonBuffer.prefix(filled))
        }
    }

    private func commit() throws {
        let batch = staged
        (staged, stagedStems, stagedBytes) = ([], [], 0)
        try contents.commitAdded(batch)
        report.added += batch.count
        report.bytes += batch.reduce(0) { $0 + $1.listing.size }
    }

    private func advance(by bytes: Int) {
        guard tally.advance(by: bytes) else { return }
        visit.connection.send(.adding(items: tally.items, done: min(tally.done, tally.total - 1), total: tally.total))
    }

    private func reading<Value>(_ step: () throws -> Value) throws -> Value {
        do { return try step() } catch let error as SystemError { throw Unusable(reason: error.description) }
    }
}
