import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Asks for items and stages what arrives. It runs on the thread that reads the connection's messages.
struct Fetcher {
    /// An item or a record of which at least the start has been asked for.
    private final class Transfer {
        let entry: SetEntry
        let lane: FetchQueue.Lane
        let offset: Int
        var askedUpTo: Int
        /// Bytes that have been asked for and have not come.
        var outstanding: Int = 0
        var file: IncomingItem?
        var failure: (any Error)?

        init(_ entry: SetEntry, in lane: FetchQueue.Lane, from offset: Int) {
            (self.entry, self.lane, self.offset, askedUpTo) = (entry, lane, offset, offset)
        }
    }

    /// Wants that are kept free for the urgent lane.
    private static let urgentReserve: Int = 256

    private let items: ItemStore
    private let connection: Connection
    private let keepsDamaged: Bool
    private var tally: Tally
    private var resumable: Set<ItemID>
    private var early: EarlyArrivals
    private var toAsk: FetchQueue = FetchQueue()
    /// Nil where nobody waits for a change to overtake, and so everything is asked for at once.
    private var window: WantWindow?
    /// A large item of which only a part has been asked for.
    private var unfinished: Transfer?
    private var asked: Queue<(transfer: Transfer, remaining: Int)> = Queue()
    /// The room that the transfers under way will still take.
    private var reservedBytes: Int = 0
    private var staged: [SetEntry] = []
    private var stagedBytes: Int = 0
    private var urgentCounts: (underWay: Int, staged: Int) = (0, 0)

    /// Wanted, and neither committed nor given up.
    private(set) var pending: Set<ItemID> = []
    /// Those of `pending` that are in the urgent lane.
    private(set) var urgent: Set<ItemID> = []
    private(set) var failed: [ItemID: (entry: SetEntry, cause: any Error)] = [:]
    /// Why items failed, for the caller to take and report.
    var failures: [ItemID: any Error] = [:]
    /// Items that were kept although their checksum fails.
    private(set) var damagedKept: Int = 0

    /// A move keeps even a damaged item, since the old machine's copy is about to be erased.
    init(items: ItemStore, connection: Connection, meter: ProgressMeter, keepsDamaged: Bool, isPaced: Bool) {
        self.items = items
        self.connection = connection
        self.keepsDamaged = keepsDamaged
        window = isPaced ? WantWindow() : nil
        tally = Tally(.receiving, on: meter)
        early = EarlyArrivals(items: items)
        // If the folder cannot be read, each item that is wanted will say so. That need not end the meeting.
        resumable = Set((try? items.stagedIDs()) ?? [])
    }

    /// How much more room the disk needs for all that failed for want of it.
    var missingRoom: Int? {
        let needed = failed.values.reduce(0) { sum, failure in
            guard case StoreError.noRoom = failure.cause else { return sum }
            return min(sum + failure.entry.size - items.resumeOffset(of: failure.entry), .max / 2)
        }
        return (try? items.spareBytes()).flatMap { needed > max($0, 0) ? needed - $0 : nil }
    }

    mutating func want(_ entries: [SetEntry], isAlone: (SetEntry) -> Bool = { _ in false }) {
        for entry in entries where pending.insert(entry.id).inserted {
            let lane = FetchQueue.Lane(for: entry, isAlone: isAlone(entry))
            let (isWhole, shown) = (early.claim(entry), entry.id.isRecord ? 0 : entry.size)
            failed[entry.id] = nil
            tally.items += entry.id.isRecord ? 0 : 1
            tally.total = min(tally.total + shown, .max / 2)
            if lane == .urgent { urgent.insert(entry.id) }
            if isWhole == false { resumable.insert(entry.id) }
            guard isWhole == true else {
                toAsk.append(entry, to: lane)
                continue
            }
            tally.advance(by: shown)
            stage(entry, in: lane)
        }
        askForMore()
    }

    mutating func retryFailed(where isWanted: (SetEntry) -> Bool = { _ in true }) {
        failed = items.look { index in failed.filter { [.noted, .missing].contains(index.standing(of: $0.key)) } }
        want(failed.values.map(\.entry).filter(isWanted).sorted { $0.id < $1.id })
    }

    mutating func receive(_ bytes: ArraySlice<UInt8>, of id: ItemID) throws {
        let (transfer, remaining) = try takeWant(of: id)
        guard (1...remaining).contains(bytes.count) else { throw ProtocolError.malformed }
        if remaining > bytes.count { asked.prepend((transfer, remaining - bytes.count)) }
        window?.receive(bytes.count, at: connection.scheduler.now)
        if !id.isRecord { tally.advance(by: bytes.count) }
        do {
            if transfer.failure == nil && transfer.file == nil {
                transfer.file = try IncomingItem(transfer.entry, resumingAt: transfer.offset, in: items) {
                    if let end = connection.end { throw end }
                }
            }
            try transfer.file?.append(bytes)
        } catch {
            // More is already on its way, and is passed over.
            (transfer.file, transfer.failure) = (nil, error)
        }
        account(for: bytes.count, of: transfer)
    }

    mutating func receiveEarly(_ bytes: ArraySlice<UInt8>, at offset: Int, of entry: SetEntry) {
        early.receive(bytes, at: offset, of: entry)
    }

    mutating func discardEarly() { early.discardUnclaimed() }

    mutating func receiveLacking(_ id: ItemID) throws {
        let (transfer, remaining) = try takeWant(of: id)
        window?.cancel(remaining)
        (transfer.file, transfer.failure) = (nil, transfer.failure ?? PairSafeError.unreadableThere)
        account(for: remaining, of: transfer)
    }

    /// The staged items, once enough have gathered, no more are coming, or someone may be waiting for them.
    /// The caller commits them.
    mutating func takeBatch(evenIfSmall: Bool = false) -> [SetEntry] {
        let isFull = ItemStore.isWorthCommitting(items: staged.count, bytes: stagedBytes)
        let isAwaited = urgentCounts.staged > 0 && urgentCounts.underWay == 0
        guard isFull || isAwaited || evenIfSmall || asked.isEmpty else { return [] }
        defer { (staged, stagedBytes, urgentCounts.staged) = ([], 0, 0) }
        return staged
    }

    mutating func settle(_ entries: [SetEntry], failure: (any Error)? = nil) {
        for entry in entries {
            pending.remove(entry.id)
            urgent.remove(entry.id)
            guard let failure, items.look({ $0.standing(of: entry.id) }) != .removed else { continue }
            failed[entry.id] = (entry, failure)
            failures[entry.id] = failure
            resumable.insert(entry.id)
        }
        if pending.isEmpty { tally.finish() }
    }

    private mutating func takeWant(of id: ItemID) throws -> (transfer: Transfer, remaining: Int) {
        guard let want = asked.popFirst(), want.transfer.entry.id == id else { throw ProtocolError.outOfTurn }
        return want
    }

    /// These bytes have come, or never will.
    private mutating func account(for bytes: Int, of transfer: Transfer) {
        transfer.outstanding -= bytes
        reservedBytes -= bytes
        if transfer.failure != nil, transfer === unfinished {
            reservedBytes -= transfer.entry.size - transfer.askedUpTo
            unfinished = nil
        }
        if transfer.outstanding == 0, transfer !== unfinished { finish(transfer) }
        askForMore()
    }

    private mutating func finish(_ transfer: Transfer) {
        let entry = transfer.entry
        if transfer.lane == .urgent { urgentCounts.underWay -= 1 }
        if let failure = transfer.failure {
            settle([entry], failure: failure)
        } else if transfer.file?.isWhole == true || (keepsDamaged && transfer.offset == 0) {
            if transfer.file?.isWhole != true { damagedKept += 1 }
            stage(entry, in: transfer.lane)
        } else {
            items.discardStaged(entry.id)
            // What was kept from an earlier transfer may have been torn by a power cut, so start once from nothing.
            if transfer.offset > 0 {
                toAsk.append(entry, to: transfer.lane)
            } else {
                settle([entry], failure: PairSafeError.unreadableThere)
            }
        }
    }

    private mutating func stage(_ entry: SetEntry, in lane: FetchQueue.Lane) {
        staged.append(entry)
        stagedBytes += entry.size
        if lane == .urgent { urgentCounts.staged += 1 }
    }

    private mutating func askForMore() {
        let ordinaryLimit = Want.mostOutstanding - Self.urgentReserve
        let hasUrgent = !toAsk.isEmpty(.urgent) && asked.count <= ordinaryLimit
        let hasOthers = unfinished != nil || !toAsk.isEmpty(.small) || !toAsk.isEmpty(.bulk)
        var room = hasOthers && asked.count <= Want.mostOutstanding / 2 ? roomInWindow() : 0
        guard hasUrgent || room > 0 else { return }
        var spare = (try? items.spareBytes()).map { $0 - reservedBytes } ?? .max
        var wants: [Want] = []
        while asked.count < Want.mostOutstanding, let transfer = start(in: .urgent, spare: &spare) {
            wants.append(ask(for: transfer, atMost: .max))
        }
        while room > 0, asked.count < ordinaryLimit,
            let transfer = start(in: .small, spare: &spare) ?? unfinished.take() ?? start(in: .bulk, spare: &spare)
        {
            let want = ask(for: transfer, atMost: transfer.lane == .bulk ? room : .max)
            if transfer.askedUpTo < transfer.entry.size { unfinished = transfer }
            room -= want.range.count
            wants.append(want)
        }
        if !wants.isEmpty { connection.send(.want(wants)) }
    }

    private mutating func roomInWindow() -> Int {
        window?.room(at: connection.scheduler.now, roundTrip: connection.roundTrip) ?? .max
    }

    /// The lane's next that the disk has room for. Those before it fail.
    private mutating func start(in lane: FetchQueue.Lane, spare: inout Int) -> Transfer? {
        while let entry = toAsk.popFirst(of: lane) {
            let offset = resumable.remove(entry.id) == nil ? 0 : items.resumeOffset(of: entry)
            let count = entry.size - offset
            guard count <= spare else {
                settle([entry], failure: StoreError.noRoom(missing: count - spare))
                continue
            }
            spare -= count
            reservedBytes += count
            if lane == .urgent { urgentCounts.underWay += 1 }
            if !entry.id.isRecord { tally.advance(by: offset) }
            return Transfer(entry, in: lane, from: offset)
        }
        return nil
    }

    private mutating func ask(for transfer: Transfer, atMost limit: Int) -> Want {
        let count = min(transfer.entry.size - transfer.askedUpTo, limit)
        defer { transfer.askedUpTo += count }
        transfer.outstanding += count
        window?.ask(count)
        asked.append((transfer, count))
        return Want(id: transfer.entry.id, range: transfer.askedUpTo..<(transfer.askedUpTo + count))
    }
}

extension Fetcher {
    func failureSummary(in safe: String) -> PairSafeError? {
        guard let first = failures.min(by: { $0.key < $1.key }) else { return nil }
        let cause = PairSafeError(explaining: missingRoom.map(StoreError.noRoom) ?? first.value)
        let which = failures.count == 1 ? "Item \(first.key.hex)" : counted(failures.count, "item")
        return PairSafeError(cause.kind, cause.code, "\(which) of \(safe) did not arrive. \(cause.message)")
    }
}
