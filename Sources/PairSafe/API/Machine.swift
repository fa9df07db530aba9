/// One person's machine, unlocked. It does one thing at a time; cancelling the task stops a call.
public final class Machine: Sendable {
    let core: MachineCore

    package init(_ core: MachineCore) { self.core = core }

    /// The name that partners see.
    public var name: String { core.store.state.name }

    /// Everyone this machine is paired with.
    public var partners: [PartnerInfo] {
        let state = core.store.state
        return state.partners.map(state.info)
    }

    /// Every safe that this machine holds a half of, by name.
    public var safes: [SafeInfo] {
        let state = core.store.state
        return state.safes.map(state.info).sorted { ($0.name, $0.partner) < ($1.name, $1.partner) }
    }

    /// Throws if there is no such safe, or if several partners share one of that name and none is given.
    public func safe(named name: String, with partner: String? = nil) throws -> SafeInfo {
        let state = core.store.state
        return state.info(try state.safe(named: name, with: partner))
    }

    /// Wipes the keys that prove this machine and unseal its halves. A safe that is open stays open.
    public func close() { core.forgetKeys() }

    /// Compares three words with a stranger and remembers them. With `reattach`, safes whose other half they hold
    /// follow the new pairing.
    public func pair(reattach: Bool = false, via rendezvous: Rendezvous, person: any Person) async throws -> PartnerInfo
    {
        try await run(rendezvous, person) { try Pairing(machine: $0, call: $1).run(reattach: reattach) }
    }

    /// Makes a safe with a partner and opens it. It locks after `idleLimit` without activity; nil means never.
    public func create(
        _ name: String, with partner: String? = nil, options: SafeOptions = SafeOptions(),
        idleLimit: Duration? = .seconds(600), via rendezvous: Rendezvous, person: any Person
    ) async throws -> OpenSafe {
        OpenSafe(
            try await run(rendezvous, person) {
                try SafeOpener(machine: $0, call: $1).create(
                    name, with: partner, options: options, idleLimit: idleLimit)
            })
    }

    /// Opens a safe. Without a name it is the partner's choice, the only shared safe, or the answer to a question.
    public func open(
        _ name: String? = nil, with partner: String? = nil, idleLimit: Duration? = .seconds(600),
        via rendezvous: Rendezvous, person: any Person
    ) async throws -> OpenSafe {
        OpenSafe(
            try await run(rendezvous, person) {
                try SafeOpener(machine: $0, call: $1).open(name, with: partner, idleLimit: idleLimit)
            })
    }

    /// Meets one partner and evens out the closed safes: removals, and transfers that were cut short.
    public func sync(with partner: String? = nil, via rendezvous: Rendezvous, person: any Person) async throws {
        try await run(rendezvous, person) { try ClosedTrade.sync($0, with: partner, call: $1) }
    }

    /// Syncs whenever a partner is there, until cancelled. Use a machine from `Home.unlockForReading`;
    /// its key to the halves is wiped first.
    public func watch(with partner: String? = nil, via rendezvous: Rendezvous, person: any Person) async throws {
        try await run(rendezvous, person) { try Watching(machine: $0).run(with: partner, call: $1) }
    }

    /// What a closed safe shows of its items, oldest first.
    public func storedItems(in safe: SafeInfo) async throws -> [StoredItem] {
        try await run { try ClosedSafe(machine: $0).storedItems(in: safe) }
    }

    /// Removes items from a closed safe for good, by ID or its first four or more digits. Returns how many.
    public func remove(ids: [String], from safe: SafeInfo) async throws -> Int {
        try await run { try ClosedSafe(machine: $0).remove(ids: ids, from: safe) }
    }

    /// Checks this machine's halves, and every item's checksum.
    public func verify(_ safes: [SafeInfo], person: any Person) async throws -> VerifyReport {
        try await run(Rendezvous(), person) { try ClosedSafe(machine: $0).verify(safes, call: $1) }
    }

    /// Destroys this machine's half, without asking. The safe can then never be opened again.
    public func destroy(_ safe: SafeInfo) async throws { try await run { try Parting(machine: $0).destroy(safe) } }

    /// Destroys every half and unpairs from everyone, without asking.
    public func destroyAll() async throws { try await run { try Parting(machine: $0).destroyAll() } }

    /// Destroys the halves shared with a partner, without asking. The link lasts until a `sync` has told them,
    /// or until this is called again.
    public func unpair(_ partner: String) async throws { try await run { try Parting(machine: $0).unpair(partner) } }

    /// Gives a safe another name on this machine. The partner's machine keeps its own name for it.
    public func rename(_ safe: SafeInfo, to name: String) async throws {
        try await run { try Renaming(machine: $0).rename(safe, to: name) }
    }

    /// Gives a partner another name on this machine.
    public func renamePartner(_ partner: String, to name: String) async throws {
        try await run { try Renaming(machine: $0).renamePartner(partner, to: name) }
    }

    /// Changes `name`. A partner is told it at a pairing, and when either of you has a new machine.
    public func renameOwner(to name: String) async throws {
        try await run { try Renaming(machine: $0).renameOwner(to: name) }
    }

    /// Rewraps the root secret. Copies of the old key file still open with the old passphrase.
    public func changePassphrase(from old: Passphrase, to new: Passphrase) async throws {
        try await run { try GuardSettings(machine: $0).changePassphrase(from: old, to: new) }
    }

    /// Shows a code, and takes in everything from the machine on which it is entered.
    /// Partners then see this machine's name.
    public func receiveMove(via rendezvous: Rendezvous, person: any Person) async throws -> MoveReport {
        try await run(rendezvous, person) { try MoveReceiver(machine: $0, call: $1).run() }
    }

    /// Without a name, a machine that has no partner yet takes that of the old one.
    package func receiveMove(as name: String?, via rendezvous: Rendezvous, person: any Person) async throws
        -> MoveReport
    {
        try await run(rendezvous, person) { try MoveReceiver(machine: $0, call: $1).run(as: name) }
    }

    /// Asks for the new machine's code, sends it everything, and then erases this machine's keys and files.
    public func sendMove(via rendezvous: Rendezvous, person: any Person) async throws -> MoveReport {
        try await sendMove(askingIfWeaker: false, via: rendezvous, person: person)
    }

    package func sendMove(askingIfWeaker asks: Bool, via rendezvous: Rendezvous, person: any Person) async throws
        -> MoveReport
    {
        try await run(rendezvous, person) { try MoveSender(machine: $0, call: $1, asksIfWeaker: asks).run() }
    }

    /// Gives up an interrupted move. The other machine keeps what reached it. False if no move was under way.
    public func cancelMove() async throws -> Bool { try await run { try MoveSender.cancel(on: $0) } }

    func run<Value: Sendable>(_ work: @escaping @Sendable (MachineCore) throws -> Value) async throws -> Value {
        try await blocking(on: core.scheduler) { [core] _ in try work(core) }
    }

    func run<Value: Sendable>(
        _ rendezvous: Rendezvous, _ person: any Person,
        _ work: @escaping @Sendable (MachineCore, CallContext) throws -> Value
    ) async throws -> Value {
        try await blocking(on: core.scheduler) { [core] cancellation in
            let person = AsyncPerson(person: person)
            return try work(
                core, CallContext(person: person, cancellation: cancellation, via: rendezvous, on: core.scheduler))
        }
    }
}
