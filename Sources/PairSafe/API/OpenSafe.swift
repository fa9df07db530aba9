/// A safe that is open with a partner. Once it has locked, every call throws; letting go of it locks it.
public final class OpenSafe: Sendable {
    package let visit: SafeSession

    init(_ visit: SafeSession) { self.visit = visit }

    deinit { lock() }

    /// The safe's name.
    public var name: String { visit.name }
    /// The partner's name.
    public var partner: String { visit.partner }
    /// True at the first opening after a move, when `rekey` would make the old machine's half useless.
    public var isRekeyAdvised: Bool { visit.isRekeyAdvised }
    /// Nil while the safe is open.
    public var lockReason: LockReason? { visit.lockReason }

    /// The items on this machine, in the order of their names' bytes.
    public func items() throws -> [Item] { try explained { try visit.items() } }

    /// The safe at a glance.
    public func status() throws -> SafeStatus { try explained { try visit.status() } }

    /// Adds files, and folders under their own names. They are durable here on return, and reach the partner in
    /// the background.
    public func add(_ paths: [[UInt8]]) async throws -> AddReport {
        try await run { try $0.add(paths, cancellation: $1) }
    }

    /// Asks the partner, then writes the items below `destination`. It never overwrites, and leaves no partial file.
    public func export(_ items: [Item], to destination: [UInt8]) async throws -> ExportReport {
        try await run { try $0.export(items, to: destination, cancellation: $1) }
    }

    /// Removes items from both machines for good, without asking. It refuses if the partner has just moved one.
    public func remove(_ items: [Item]) async throws { try await run { try $0.remove(items, cancellation: $1) } }

    /// Returns once both machines hold the same set, durably.
    public func sync() async throws { try await run { try $0.sync(cancellation: $1) } }

    /// Turning export on needs the partner's yes; turning it off does not.
    public func setExport(allowed: Bool) async throws {
        try await run { try $0.setExport(allowed: allowed, cancellation: $1) }
    }

    /// Sets how many items of a strict safe each may read in one opening unasked. Raising it needs the partner's yes.
    public func setReadLimit(_ count: Int) async throws {
        try await run { try $0.setReadLimit(count, cancellation: $1) }
    }

    /// This machine's record of the safe, oldest first.
    public func log() async throws -> [LogEntry] { try await run { try $0.log(cancellation: $1) } }

    /// Authenticates every item (in a strict safe, checks its checksum), and with `repair` replaces those that fail by the partner's copies.
    public func verify(repair: Bool) async throws -> VerifyReport {
        try await run { try $0.verify(repair: repair, cancellation: $1) }
    }

    /// Asks both people, then replaces both halves, which makes every old copy of either useless.
    public func rekey() async throws { try await run { try $0.rekey(cancellation: $1) } }

    /// Says that the person did something, which puts off the idle lock. A running call counts by itself.
    public func noteActivity() { visit.noteActivity() }

    /// Wipes the keys at once and tells the partner.
    public func lock() { visit.lock(because: .you) }

    /// Returns once the safe has locked and the partner has been told. Cancelling the task does not end the wait.
    public func waitUntilLocked() async -> LockReason {
        await withCheckedContinuation { continuation in
            visit.scheduler.spawn("wait") { [visit] in continuation.resume(returning: visit.waitUntilLocked()) }
        }
    }

    func run<Value: Sendable>(_ work: @escaping @Sendable (SafeSession, Cancellation) throws -> Value) async throws
        -> Value
    {
        defer { withExtendedLifetime(self) {} }
        return try await blocking(on: visit.scheduler) { [visit] in try work(visit, $0) }
    }
}
