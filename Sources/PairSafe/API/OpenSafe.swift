/// A safe that is open with a partner. Once it has locked, every call throws; letting go of it locks it.
public final class OpenSafe: Sendable {
    let session: SafeSession

    init(_ session: SafeSession) { self.session = session }

    deinit { lock() }

    /// The safe's name.
    public var name: String { session.context.safe.name }
    /// The partner's name.
    public var partner: String { session.context.partner }
    /// True at the first opening after a move, and at the first post-quantum one of halves that have met without that.
    /// `rekey` would then make the old machine's half, or an old recording, useless for new items.
    public var isRekeyAdvised: Bool { !rekeyAdvice.isEmpty }
    /// A sentence or two for each reason.
    package var rekeyAdvice: [String] { session.context.rekeyAdvice }
    /// Nil while the safe is open.
    public var lockReason: LockReason? { session.life.lockReason }

    /// True if the reason is `partnerLeft`, and their machine said that they were idle.
    public var wasPartnerIdle: Bool { lockReason == .partnerLeft && session.context.connection.wasPeerIdle }

    /// The items on this machine, in the order of their names' bytes.
    public func items() throws -> [Item] { try explained { try session.items() } }

    /// The safe at a glance.
    public func status() throws -> SafeStatus { try explained { try session.status() } }

    /// Adds files, and folders under their own names. They are durable here on return, and reach the partner in
    /// the background.
    public func add(_ paths: [[UInt8]]) async throws -> AddReport {
        try await run {
            try FileAdding(SourceWalk(paths, besides: $0.context.store.home, call: $1), session: $0, call: $1).run()
        }
    }

    /// Like `add`, and then deletes each original whose copy has been synced, read back and compared.
    /// Deleting is not secure erasure.
    public func moveIn(_ paths: [[UInt8]]) async throws -> AddReport {
        try await start { try MovingIn.run(paths, in: $0, unless: $1) }
    }

    /// What waits in the inbox, oldest first.
    public func drops() throws -> [Drop] { try explained { try session.inbox.drops() } }

    /// Says yes to all that waits, asks the partner if need be, and returns once every drop is an item.
    public func acceptDrops() async throws { try await run { try $0.inbox.accept(during: $1) } }

    /// Discards drops for good, without asking. Only their dropper can.
    public func discard(_ drops: [Drop]) async throws {
        try await run { session, _ in try session.inbox.discard(drops) }
    }

    /// Asks the partner, then writes the items below `destination`. It never overwrites, and leaves no partial file.
    public func export(_ items: [Item], to destination: [UInt8]) async throws -> ExportReport {
        try await run { try Exporting(session: $0, call: $1).export(items, to: destination) }
    }

    /// Removes items from both machines for good, without asking. It refuses if the partner has just moved one.
    public func remove(_ items: [Item]) async throws {
        try await run { try Removing(session: $0, call: $1).remove(items) }
    }

    /// Returns once both machines hold the same set, durably.
    public func sync() async throws { try await start { try $0.synchroniser.sync($1) } }

    /// Turning export on needs the partner's yes; turning it off does not.
    public func setExport(allowed: Bool) async throws {
        try await run { try $0.permissions.setExport(allowed: allowed, during: $1) }
    }

    /// Turning the nearby rule on takes a link that passes it; turning it off needs the partner's yes.
    public func setNearby(_ isOn: Bool) async throws {
        try await run { try $0.permissions.nearby.set(isOn, asking: $0.permissions, during: $1) }
    }

    /// Sets how many items of a strict safe each may read in one opening unasked. Raising it needs the partner's yes.
    public func setReadLimit(_ count: Int) async throws {
        try await run { try $0.permissions.setReadLimit(count, during: $1) }
    }

    /// This machine's record of the safe, oldest first.
    public func log() async throws -> [LogEntry] { try await run { try Verifying(session: $0, call: $1).log() } }

    /// Authenticates every item (in a strict safe, checks its checksum), and with `repair` replaces those that fail by the partner's copies.
    public func verify(repair: Bool) async throws -> VerifyReport {
        try await run { try Verifying(session: $0, call: $1).run(repair: repair) }
    }

    /// Asks both people, then replaces both halves, which makes every old copy of either useless.
    public func rekey() async throws { try await run { try $0.rekeyer.run(during: $1) } }

    /// Says that the person did something, which puts off the idle lock. A running call counts by itself.
    public func noteActivity() { session.life.idleness.noteActivity() }

    /// Wipes the keys at once and tells the partner.
    public func lock() { session.life.lock(because: .you) }

    /// Returns once the safe has locked and the partner has been told. Cancelling the task does not end the wait.
    public func waitUntilLocked() async -> LockReason {
        await withCheckedContinuation { continuation in
            session.context.scheduler.spawn("wait") { [session] in
                continuation.resume(returning: session.life.waitUntilLocked())
            }
        }
    }

    func run<Value: Sendable>(_ work: @escaping @Sendable (SafeSession, CallContext) throws -> Value) async throws
        -> Value
    {
        try await start { session, cancellation in try session.life.perform(cancellation) { try work(session, $0) } }
    }

    /// For work that has something to do even if the safe has locked.
    func start<Value: Sendable>(_ work: @escaping @Sendable (SafeSession, Cancellation) throws -> Value) async throws
        -> Value
    {
        defer { withExtendedLifetime(self) {} }
        return try await blocking(on: session.context.scheduler) { [session] in try work(session, $0) }
    }
}
