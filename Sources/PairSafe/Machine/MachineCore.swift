import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// An unlocked machine's keys and files. The types beside it do the work, one at a time.
package final class MachineCore: Sendable {
    struct Keys: Sendable {
        let identity: AgreementKey
        var share: AgreementKey?
        var keySlot: KeySlotEditor?
    }

    package let environment: Environment
    package let store: MachineStore
    package let failedAttempts: FailedAttempts
    let keptHalves: KeptHalves = KeptHalves()
    private let privateKeys: Monitor<Keys?>
    private let isOccupied: Monitor<Bool>

    init(_ environment: Environment, keys: Keys, store: MachineStore, failures: AttemptHistory = AttemptHistory()) {
        failedAttempts = FailedAttempts(failures)
        self.environment = environment
        self.store = store
        privateKeys = Monitor(keys, on: environment.scheduler)
        isOccupied = Monitor(false, on: environment.scheduler)
    }

    package convenience init(
        settingUp environment: Environment, name: String, passphrase: Passphrase, boundToTPM: Bool = false
    ) throws {
        try checkPersonOrSafeName(name)
        try passphrase.checkStrength()
        let (root, store) = try environment.home.setUp(
            name: name, passphrase: passphrase.secret, cost: environment.cost, boundToChip: boundToTPM)
        self.init(
            environment, keys: Keys(of: root, keySlot: KeySlotEditor(home: store.home, slot: .owner, root: root)),
            store: store)
    }

    /// Without a command, the home is not held and the machine only reads.
    package convenience init(
        _ environment: Environment, admitted admission: Admission, for command: String?,
        whenStateIsLost: (() -> Void)? = nil
    ) throws {
        let (root, keySlot, store, failures) = try admission.enter(for: command, whenStateIsLost: whenStateIsLost)
        self.init(environment, keys: Keys(of: root, keySlot: keySlot), store: store, failures: failures)
    }

    /// A whole unlock at once, for a caller that has any PIN at hand.
    package convenience init(
        unlocking environment: Environment, passphrase: Passphrase, pin: PIN? = nil, for command: String?
    ) throws {
        var admission = try Admission.judging(passphrase.secret, at: environment.home)
        if admission.needsPIN, let pin { admission = try admission.judging(pin: pin.secret) }
        try self.init(environment, admitted: admission, for: command)
    }

    var scheduler: any Scheduler { environment.scheduler }

    func identityKey() throws -> AgreementKey { try key(\.identity) }
    func shareKey() throws -> AgreementKey { try key(\.share) }
    func keySlot() throws -> KeySlotEditor { try key(\.keySlot) }

    func recoveryKey() throws -> RecoveryKey? { try store.recoveryKey(shareKey: shareKey()) }

    package func forgetKeys() {
        privateKeys.withLock { $0 = nil }
        keptHalves.wipe()
    }

    /// From here on this machine can meet a partner and open that one safe, and nothing else.
    func forgetKeys(butFor safe: KnownSafe) throws {
        keptHalves.begin(with: try halves(of: safe))
        privateKeys.withLock { $0 = $0.map { Keys(identity: $0.identity) } }
    }

    /// From here on, no half can be unsealed.
    func forgetShareKey() { privateKeys.withLock { $0?.share = nil } }

    private func key<Value>(_ choose: (Keys) -> Value?) throws -> Value {
        guard let key = privateKeys.withLock({ $0.flatMap(choose) }) else {
            throw PairSafeError(.usage, "closed-machine", "This machine's keys have been wiped. Unlock it again.")
        }
        return key
    }

    /// One piece of work at a time changes a machine's files. An open safe counts until its last write has ended.
    func occupy(evenWhileMoving: Bool = false) throws {
        _ = try store.requireLock()
        guard evenWhileMoving || store.state.movingTo == nil else {
            throw PairSafeError(
                .failed, "moving",
                "This machine is in the middle of a move. Finish it with \"pairsafe move send\", "
                    + "or give it up with \"pairsafe move send --cancel\".")
        }
        let isOurs = isOccupied.wait(until: scheduler.now + .seconds(10)) { isOccupied -> Bool? in
            defer { isOccupied = true }
            return isOccupied ? nil : true
        }
        guard isOurs == true else { throw StoreError.busy(holder: "") }
    }

    func vacate() { isOccupied.update { $0 = false } }

    func occupied<Value>(evenWhileMoving: Bool = false, _ work: () throws -> Value) throws -> Value {
        try occupy(evenWhileMoving: evenWhileMoving)
        defer { vacate() }
        return try work()
    }

    func introduce(in conversation: Conversation, wantsReattach: Bool = false) throws -> IdentityExchange.Outcome {
        conversation.connection.trust()
        return try conversation.run(
            IdentityExchange(
                session: conversation.session, identity: identityKey(), name: store.state.name,
                wantsReattach: wantsReattach))
    }

    /// The halves of a safe that can be unsealed. An interrupted rekey may have left an epoch whose half is gone.
    func halves(of safe: KnownSafe) throws -> [(epoch: Epoch, half: Half)] {
        let share = try shareKey()
        var damage: (any Error)?
        let halves = try safe.epochs.compactMap { epoch -> (Epoch, Half)? in
            do {
                return (epoch, try store.half(of: safe, epoch: epoch, shareKey: share))
            } catch StoreError.damaged(let file) {
                damage = StoreError.damaged(file)
                return nil
            }
        }
        guard !halves.isEmpty else { throw damage ?? StoreError.damaged(.half) }
        return halves
    }
}

extension MachineCore.Keys {
    /// The root secret is not kept: all that it gives is derived here.
    fileprivate init(of root: RootSecret, keySlot: KeySlotEditor) {
        self.init(identity: root.identityKey, share: root.shareKey, keySlot: keySlot)
    }
}

/// One piece of work on an unlocked machine.
protocol MachineOperation {
    var machine: MachineCore { get }
}

extension MachineOperation {
    var store: MachineStore { machine.store }
}
