import PairSafeBase
import PairSafeStore

/// Puts a backup's ciphertext into one safe, by the steps that a sync takes.
final class SafeRestorer {
    let safe: KnownSafe
    let isInbox: Bool
    private let items: ItemStore
    private let keepsRemoved: Bool
    private let call: CallContext
    private var staged: [SetEntry] = []
    private var stagedRemoved: [SetEntry] = []
    private var stagedBytes: Int = 0
    /// The backup's items that this machine does not know to be removed.
    private var living: [ItemID] = []
    private var imports: ArrivingImports?
    private var counts: (restored: Int, removed: Int) = (0, 0)

    init(_ safe: KnownSafe, isInbox: Bool, in store: MachineStore, keepsRemoved: Bool, call: CallContext) throws {
        self.safe = safe
        self.isInbox = isInbox
        items = try isInbox ? store.inbox(of: safe.id).drops : store.items(of: safe.id)
        self.keepsRemoved = keepsRemoved && !isInbox
        self.call = call
        if !isInbox, safe.standing == .arriving { try items.cutUnfinishedLogBlock() }
    }

    func take(_ part: BackupReader.Part, from reader: BackupReader, progress: (Int) -> Void) throws {
        switch part {
        case .removals(let ids):
            try items.remove(items.look { index in ids.filter { index.standing(of: $0) != .held } })
        case .log(let bytes):
            // A safe that was here all along has its own, which goes further.
            if safe.standing == .arriving { try items.appendToLog(sealed: bytes) }
        case .imports(let parcel):
            if imports == nil { imports = try ArrivingImports(into: items) }
            try imports?.take(parcel)
        case .item(let entry), .drop(let entry):
            try take(entry, from: reader, progress: progress)
            if ItemStore.isWorthCommitting(items: staged.count + stagedRemoved.count, bytes: stagedBytes) {
                try commit()
            }
        }
    }

    func finish(adding report: inout RestoreReport) throws {
        try commit()
        guard !isInbox else { return }
        try items.flushLog()
        try imports?.finish()
        try items.watch(living)
        report.items += counts.restored
        report.removed += counts.removed
    }

    private func take(_ entry: SetEntry, from reader: BackupReader, progress: (Int) -> Void) throws {
        let standing = items.look { $0.standing(of: entry.id) }
        let isItem = !entry.id.isRecord
        if isItem && standing == .removed { counts.removed += 1 }
        if isItem && standing != .removed && keepsRemoved { living.append(entry.id) }
        guard try standing == .removed ? isItem && keepsRemoved : standing != .held || !isWholeHere(entry.id) else {
            return progress(entry.size)
        }
        var incoming = try IncomingItem(entry, resumingAt: 0, in: items)
        try reader.readItem { bytes in
            try incoming.append(bytes)
            progress(bytes.count)
        }
        guard incoming.isWhole else {
            items.discardStaged(entry.id)
            return call.person.notice(
                .damaged,
                "\(safe.name): \(entry.id.described) was damaged before the backup was made, and is left out.")
        }
        if standing == .held { try items.setDamagedCopyAside(entry.id) }
        if standing == .removed { stagedRemoved.append(entry) } else { staged.append(entry) }
        stagedBytes += entry.size
    }

    private func isWholeHere(_ id: ItemID) throws -> Bool {
        try survivesReading { try items.checkChecksum(of: id) { _ in try call.cancellation.check() } }
    }

    private func commit() throws {
        try items.note(staged, from: .ownCopy)
        counts.restored += try items.commit(staged).count { !$0.id.isRecord }
        try items.keepAsRecovered(stagedRemoved)
        (staged, stagedRemoved, stagedBytes) = ([], [], 0)
    }
}
