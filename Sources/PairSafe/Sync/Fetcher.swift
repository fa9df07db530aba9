import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// Asks for items and stages what arrives. It runs on the thread that reads the connection's messages.
struct Fetcher {
    private struct Transfer {
        let entry: Entry
        let offset: Int
        var remaining: Int
        var file: IncomingItem?
        var failure: (any Error)?
    }

    private let items: ItemStore
    private let connection: Connection
    private let keepsDamaged: Bool
    private var tally: Tally
    private var resumable: Set<ItemID>
    private var early: EarlyArrivals
    private var trail: CacheTrail = CacheTrail()
    private var toAsk: Queue<Entry> = Queue()
    private var asked: Queue<Transfer> = Queue()
    private var askedBytes: Int = 0
    private var current: Transfer?
    private var staged: [Entry] = []
    private var stagedBytes: Int = 0

    /// Wanted, and neither committed nor given up.
    private(set) var pending: Set<ItemID> = []
    private var failed: [ItemID: Entry] = [:]
    /// Why items failed, for the caller to take and report.
    var failures: [ItemID: any Error] = [:]
    /// Items that were kept although their checksum fails.
    private(set) var damagedKept: Int = 0

    /// A move keeps even a damaged item, since the old machine's copy is about to be erased.
    init(items: ItemStore, connection: Connection, meter: ProgressMeter, keepsDamaged: Bool) {
        self.items = items
        self.connection = connection
        self.keepsDamaged = keepsDamaged
        tally = Tally(.receiving, on: meter)
        early = EarlyArrivals(items: items)
        // If the folder cannot be read, each item that is wanted will say so. That need not end the meeting.
        resumable = Set((try? items.stagedIDs()) ?? [])
    }

    mutating func want(_ entries: [Entry]) {
        for entry in entries where pending.insert(entry.id).inserted {
            let (isWhole, shown) = (early.claim(entry), entry.id.isRecord ? 0 : entry.size)
            tally.items += entry.id.isRecord ? 0 : 1
            tally.total = min(tally.total + shown, .max / 2)
            if isWhole == false { resumable.insert(entry.id) }
            guard isWhole == true else {
                toAsk.append(entry)
                continue
            }
            tally.advance(by: shown)
            staged.append(entry)
            stagedBytes += entry.size
        }
        askForMore()
    }

    mutating func retryFailed() {
        let again = items.look { index in
            failed.values.filter { [.noted, .missing].contains(index.standing(of: $0.id)) }
        }
        failed = [:]
        want(again.sorted { $0.id < $1.id })
    }

    mutating func receive(_ bytes: ArraySlice<UInt8>, of id: ItemID) throws {
        var transfer = try takeTransfer(of: id)
        guard (1...transfer.remaining).contains(bytes.count) else { throw ProtocolError.malformed }
        transfer.remaining -= bytes.count
        if !id.isRecord { tally.advance(by: bytes.count) }
        do {
            if transfer.failure == nil && transfer.file == nil {
                transfer.file = try IncomingItem(transfer.entry, resumingAt: transfer.offset, in: items)
            }
            try transfer.file?.append(bytes, trail: &trail)
        } catch {
            // The rest is already on its way, and is passed over.
            (transfer.file, transfer.failure) = (nil, error)
        }
        if transfer.remaining > 0 { current = transfer } else { finish(transfer) }
    }

    mutating func receiveEarly(_ bytes: ArraySlice<UInt8>, at offset: Int, of entry: Entry) {
        early.receive(bytes, at: offset, of: entry, trail: &trail)
    }

    mutating func discardEarly() { early.discardUnclaimed() }

    mutating func receiveLacking(_ id: ItemID) throws {
        var transfer = try takeTransfer(of: id)
        transfer.failure = PairSafeError.unreadableThere
        finish(transfer)
    }

    /// The staged items, once enough have gathered or no more are coming. The caller commits them.
    mutating func takeBatch(evenIfSmall: Bool = false) -> [Entry] {
        let isFull = ItemStore.isWorthCommitting(items: staged.count, bytes: stagedBytes)
        guard isFull || evenIfSmall || (asked.isEmpty && current == nil) else { return [] }
        defer { (staged, stagedBytes) = ([], 0) }
        return staged
    }

    mutating func settle(_ entries: [Entry], failure: (any Error)? = nil) {
        for entry in entries {
            pending.remove(entry.id)
            guard let failure, items.look({ $0.standing(of: entry.id) }) != .removed else { continue }
            failed[entry.id] = entry
            failures[entry.id] = failure
            resumable.insert(entry.id)
        }
        if pending.isEmpty { tally.finish() }
    }

    private mutating func takeTransfer(of id: ItemID) throws -> Transfer {
        guard let transfer = current.take() ?? asked.popFirst(), transfer.entry.id == id else {
            throw ProtocolError.outOfTurn
        }
        return transfer
    }

    private mutating func finish(_ transfer: Transfer) {
        let entry = transfer.entry
        askedBytes -= entry.size - transfer.offset
        if let failure = transfer.failure {
            settle([entry], failure: failure)
        } else if transfer.file?.isWhole == true || (keepsDamaged && transfer.offset == 0) {
            if transfer.file?.isWhole != true { damagedKept += 1 }
            staged.append(entry)
            stagedBytes += entry.size
        } else {
            items.discardStaged(entry.id)
            // What was kept from an earlier transfer may have been torn by a power cut, so start once from nothing.
            if transfer.offset > 0 {
                toAsk.append(entry)
            } else {
                settle([entry], failure: PairSafeError.unreadableThere)
            }
        }
        askForMore()
    }

    private mutating func askForMore() {
        let outstanding = asked.count + (current == nil ? 0 : 1)
        guard outstanding <= Want.mostOutstanding / 2, !toAsk.isEmpty else { return }
        var spare = (try? items.spareBytes()).map { $0 - askedBytes } ?? .max
        var wants: [Want] = []
        while outstanding + wants.count < Want.mostOutstanding, let entry = toAsk.popFirst() {
            let offset = resumable.remove(entry.id) == nil ? 0 : items.resumeOffset(of: entry)
            let count = entry.size - offset
            guard count <= spare else {
                settle([entry], failure: StoreError.noRoom(missing: count - spare))
                continue
            }
            spare -= count
            askedBytes += count
            if !entry.id.isRecord { tally.advance(by: offset) }
            asked.append(Transfer(entry: entry, offset: offset, remaining: count))
            wants.append(Want(id: entry.id, range: offset..<entry.size))
        }
        if !wants.isEmpty { connection.send(.want(wants)) }
    }
}

extension PairSafeError {
    static let unreadableThere: PairSafeError = PairSafeError(
        .damaged, "damaged", "The other machine's copy is damaged or cannot be read.")
}
