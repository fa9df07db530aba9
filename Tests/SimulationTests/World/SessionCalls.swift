import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

@testable import PairSafe

/// What `OpenSafe` forwards to, without its threads.
extension SafeSession {
    var lockReason: LockReason? { life.lockReason }
    var name: String { safe.name }
    var isRekeyAdvised: Bool { !context.rekeyAdvice.isEmpty }
    func lock(because reason: LockReason) { life.lock(because: reason) }
    func waitUntilLocked() -> LockReason { life.waitUntilLocked() }
    func noteActivity() { life.idleness.noteActivity() }
    func drops() throws -> [Drop] { try inbox.drops() }
    func sync(cancellation: Cancellation) throws { try synchroniser.sync(cancellation) }
    func catchUp() throws { _ = try life.perform(Cancellation()) { try synchroniser.catchUp(during: $0) } }

    func moveIn(_ paths: [[UInt8]], cancellation: Cancellation) throws -> AddReport {
        try MovingIn.run(paths, in: self, unless: cancellation)
    }

    func offerRecoveredItems(cancellation: Cancellation) throws -> AddReport? {
        try Revival.offerRecovered(in: self, unless: cancellation)
    }

    func add(_ paths: [[UInt8]], cancellation: Cancellation) throws -> AddReport {
        try life.perform(cancellation) {
            try FileAdding(SourceWalk(paths, besides: context.store.home, call: $0), session: self, call: $0).run()
        }
    }

    func add(
        named name: [UInt8], replacing old: Item?, cancellation: Cancellation,
        read: @escaping (UnsafeMutableRawBufferPointer) throws -> Int
    ) throws -> AddReport {
        try life.perform(cancellation) {
            try StreamAdding(session: self, call: $0).add(named: name, replacing: old, read: read)
        }
    }

    func export(_ items: [Item], to folder: [UInt8], cancellation: Cancellation) throws -> ExportReport {
        try life.perform(cancellation) { try Exporting(session: self, call: $0).export(items, to: folder) }
    }

    func export(
        _ item: Item, cancellation: Cancellation, begin: () -> Void, write: (UnsafeRawBufferPointer, () -> Bool) -> Void
    ) throws {
        try life.perform(cancellation) {
            try Exporting(session: self, call: $0).export(item, begin: { _ in begin() }, write: write)
        }
    }

    func requestMount(cancellation: Cancellation) throws {
        try life.perform(cancellation) { _ = try Exporting(session: self, call: $0).permitMount() }
    }

    func remove(_ items: [Item], cancellation: Cancellation) throws {
        try life.perform(cancellation) { try Removing(session: self, call: $0).remove(items) }
    }

    func emptyTrash(of items: [Item], cancellation: Cancellation) throws -> Int {
        try life.perform(cancellation) { try Removing(session: self, call: $0).emptyTrash(of: items) }
    }

    func rename(_ changes: [(item: Item, name: [UInt8])], cancellation: Cancellation) throws -> [[UInt8]] {
        try life.perform(cancellation) { try Organising(session: self, call: $0).rename(changes) }
    }

    func file(_ items: [Item], into added: [UInt8]?, outOf removed: [UInt8]?, cancellation: Cancellation) throws -> Int
    {
        try life.perform(cancellation) {
            try Organising(session: self, call: $0).file(items, into: added, outOf: removed)
        }
    }

    func trash(_ items: [Item], cancellation: Cancellation) throws {
        try life.perform(cancellation) { try Organising(session: self, call: $0).trash(items) }
    }

    func restore(_ items: [Item], cancellation: Cancellation) throws {
        try life.perform(cancellation) { try Organising(session: self, call: $0).restore(items) }
    }

    func verify(repair: Bool, cancellation: Cancellation) throws -> VerifyReport {
        try life.perform(cancellation) { try Verifying(session: self, call: $0).run(repair: repair) }
    }

    func log(cancellation: Cancellation) throws -> [LogEntry] {
        try life.perform(cancellation) { try Verifying(session: self, call: $0).log() }
    }

    func rekey(cancellation: Cancellation) throws { try life.perform(cancellation) { try rekeyer.run(during: $0) } }

    func acceptDrops(cancellation: Cancellation) throws {
        try life.perform(cancellation) { try inbox.accept(during: $0) }
    }

    func discard(_ drops: [Drop], cancellation: Cancellation) throws {
        try life.perform(cancellation) { _ in try inbox.discard(drops) }
    }

    func setExport(allowed: Bool, cancellation: Cancellation) throws {
        try life.perform(cancellation) { try permissions.setExport(allowed: allowed, during: $0) }
    }

    func setNearby(_ isOn: Bool) throws {
        try life.perform(Cancellation()) { try permissions.nearby.set(isOn, asking: permissions, during: $0) }
    }

    func setReadLimit(_ count: Int, cancellation: Cancellation) throws {
        try life.perform(cancellation) { try permissions.setReadLimit(count, during: $0) }
    }
}

/// What a changed program could reach, private or not.
extension SafeSession {
    var safe: KnownSafe { context.safe }
    var machine: MachineCore { (context.person as! Run).opener! }
    var contents: ItemSet { context.items }
    var keys: any KeySource { context.keys }
    var conversation: Conversation { context.conversation }
    var connection: Connection { context.connection }
    var store: ItemStore { Mirror(reflecting: contents).descendant("store") as! ItemStore }
    var inboxExchange: InboxExchange {
        Mirror(reflecting: inbox).descendant("state", "value", "exchange") as! InboxExchange
    }

    func request(_ request: Request, during call: CallContext) throws { try permissions.request(request, during: call) }
    func prepareAdding(_ count: Int, during call: CallContext) throws { try keys.prepareAdding(count, during: call) }

    func prepareReading(_ ids: ArraySlice<ItemID>, during call: CallContext) throws {
        try contents.files.prepareReading(ids, during: call)
    }
}
