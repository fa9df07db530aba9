import PairSafeCrypto
import PairSafeNetwork
import PairSafeStore
import PairSafeSystem

/// The folder that holds one machine's files. Two homes on one computer are two machines.
public struct Home: Sendable {
    private let environment: Environment

    /// Nothing is read or made until a method is called.
    public init(path: [UInt8]) {
        self.init(
            Environment(
                scheduler: SystemScheduler(), disk: LocalDisk(path: path), network: LocalNetwork(), cost: .standard))
    }

    package init(_ environment: Environment) { self.environment = environment }

    /// Throws if the key file is lost while its data remains.
    public func isSetUp() throws -> Bool { try explained { try environment.home.isSetUp() } }

    /// Throws unless `name` will do for a person or a safe.
    public static func checkName(_ name: String) throws {
        guard !name.allSatisfy(\.isWhitespace), name.utf8.count <= Limits.nameBytes else {
            throw PairSafeError(
                .usage, "bad-name", "A name has from 1 to \(Limits.nameBytes) bytes, and is not all spaces.")
        }
    }

    /// True if this computer seems to have a TPM.
    public static var hasTPM: Bool { TPM.isPresent }

    /// Makes this machine's keys, and returns it unlocked. A very weak passphrase is refused.
    public func setUp(name: String, passphrase: Passphrase, boundToTPM: Bool = false) async throws -> Machine {
        Machine(
            try await run {
                try MachineCore(settingUp: environment, name: name, passphrase: passphrase, boundToTPM: boundToTPM)
            })
    }

    /// Throws while failed attempts keep everyone out, so that nobody need be asked for a secret in vain.
    public func checkLockout() async throws { try await run { try environment.home.checkLockout() } }

    /// Holds the home until the machine and its safes are gone. `command` is shown to anyone who finds it held.
    /// `pin` is asked only if the passphrase is right and a PIN is set. Each wrong secret counts towards the lockout.
    public func unlock(_ passphrase: Passphrase, for command: String, pin: PINSource = { _ in nil }) async throws
        -> Machine
    {
        try await admit(passphrase, pin: pin, for: command)
    }

    /// Like `unlock`, but does not hold the home. Such a machine can list, verify and watch.
    public func unlockForReading(_ passphrase: Passphrase, pin: PINSource = { _ in nil }) async throws -> Machine {
        try await admit(passphrase, pin: pin, for: nil)
    }

    /// Like `unlock`, for a restore. If the state file is damaged or missing, it is set aside and the machine starts empty.
    public func unlockForRestoring(_ passphrase: Passphrase, pin: PINSource = { _ in nil }, person: any Person)
        async throws -> Machine
    {
        try await admit(passphrase, pin: pin, for: "restore") {
            let text = "This machine's state file was damaged or missing, and has been set aside. Its items stay."
            person.notify(.notice(code: "set-aside", message: text))
        }
    }

    /// If the key file is damaged or missing, moves it and all that it would open into a new folder inside the home, so
    /// that a backup can be restored. Returns that folder's name, or nil if there was no need.
    public func setAsideIfKeyIsLost() async throws -> String? {
        try await run { try DamagedHome(environment.home).setAsideIfKeyIsLost() }
    }

    private func admit(
        _ passphrase: Passphrase, pin: PINSource, for command: String?, whenStateIsLost: (@Sendable () -> Void)? = nil
    ) async throws -> Machine {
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
        return Machine(
            try await run { [admission] in
                try MachineCore(environment, admitted: admission, for: command, whenStateIsLost: whenStateIsLost)
            })
    }

    private func run<Value: Sendable>(_ work: @escaping @Sendable () throws -> Value) async throws -> Value {
        try ProcessProtection.enable()
        return try await blocking(on: environment.scheduler) { _ in try work() }
    }
}
