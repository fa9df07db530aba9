import PairSafeStore

/// Judges a passphrase, and a PIN if one is set.
struct Unlocking: Sendable {
    let environment: Environment

    func admit(
        _ passphrase: Passphrase, pin: PINSource, for command: String?, whenStateIsLost: (@Sendable () -> Void)? = nil
    ) async throws -> MachineCore {
        var admission = try await run { try Admission.judging(passphrase.secret, at: environment.home) }
        var (wrongPINs, refusal) = (0, PairSafeError(GuardFault.pinNeeded))
        while admission.needsPIN {
            guard let given = try await pin(wrongPINs) else { throw refusal }
            do {
                admission = try await run { [admission] in try admission.judging(pin: given.secret) }
            } catch let error as PairSafeError where error == PairSafeError(GuardFault.wrongPIN) {
                (wrongPINs, refusal) = (wrongPINs + 1, error)
            }
        }
        return
            try await run { [admission] in
                try MachineCore(environment, admitted: admission, for: command, whenStateIsLost: whenStateIsLost)
            }
    }

    func run<Value: Sendable>(_ work: @escaping @Sendable () throws -> Value) async throws -> Value {
        try ProcessProtection.enable()
        return try await blocking(on: environment.scheduler) { _ in try work() }
    }
}
