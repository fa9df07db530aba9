import PairSafeStore

/// Judges a passphrase, and a PIN if one is set.
struct Unlocking: Sendable {
    let environment: Environment

    func admit(
        _ passphrase: Passphrase, pin: PINSource, for command: String?, whenStateIsLost: (@Sendable () -> Void)? = nil
    ) async throws -> MachineCore {
        let admission = try await judge(passphrase, pin: pin)
        return
            try await run {
                try MachineCore(environment, admitted: admission, for: command, whenStateIsLost: whenStateIsLost)
            }
    }

    /// Gives the keys of an open safe's machine back, over the store that the session uses. A duress secret locks the
    /// safe, whose files are going.
    func admitAgain(_ passphrase: Passphrase, pin: PINSource, beside session: SafeSession) async throws -> MachineCore {
        let store = session.context.store
        let admission = try await judge(passphrase, pin: pin, for: store) {
            if !$0.leads(to: store) { session.life.lock(because: .you) }
            if let reason = session.life.lockReason { throw PairSafeError.locked(reason) }
        }
        return try await run {
            let (root, keySlot, _, failures) = try admission.enter(for: nil)
            return MachineCore(
                environment, keys: MachineCore.Keys(identity: root.identityKey, share: root.shareKey, keySlot: keySlot),
                store: store,
                failures: failures)
        }
    }

    /// `check` runs after each right secret.
    private func judge(
        _ passphrase: Passphrase, pin: PINSource, for unlocked: MachineStore? = nil,
        check: (Admission) throws -> Void = { _ in }
    ) async throws -> Admission {
        var admission = try await run { try Admission.judging(passphrase.secret, at: environment.home, for: unlocked) }
        try check(admission)
        var (wrongPINs, refusal) = (0, PairSafeError(GuardFault.pinNeeded))
        while admission.needsPIN {
            guard let given = try await pin(wrongPINs) else { throw refusal }
            do {
                admission = try await run { [admission] in try admission.judging(pin: given.secret) }
                try check(admission)
            } catch let error as PairSafeError where error == PairSafeError(GuardFault.wrongPIN) {
                (wrongPINs, refusal) = (wrongPINs + 1, error)
            }
        }
        return admission
    }

    func run<Value: Sendable>(_ work: @escaping @Sendable () throws -> Value) async throws -> Value {
        try ProcessProtection.enable()
        return try await blocking(on: environment.scheduler) { _ in try work() }
    }
}
