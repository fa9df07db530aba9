import PairSafeStore
import PairSafeSystem

/// The folder that holds one machine's files. Two homes on one computer are two machines.
public struct Home: Sendable {
    private let environment: Environment

    /// Nothing is read or made until a method is called.
    public init(path: [UInt8]) { self.init(.local(home: path)) }

    package init(_ environment: Environment) { self.environment = environment }

    /// Throws if the key file is lost while its data remains.
    public func isSetUp() throws -> Bool { try explained { try environment.home.isSetUp() } }

    /// Throws unless `name` will do for a person or a safe.
    public static func checkName(_ name: String) throws { try checkPersonOrSafeName(name) }

    /// True if this computer seems to have a TPM.
    public static var hasTPM: Bool { TPM.isPresent }

    /// Makes this machine's keys, and returns it unlocked. A very weak passphrase is refused.
    public func setUp(name: String, passphrase: Passphrase, boundToTPM: Bool = false) async throws -> Machine {
        Machine(
            try await unlocking.run {
                try MachineCore(settingUp: environment, name: name, passphrase: passphrase, boundToTPM: boundToTPM)
            })
    }

    /// Throws while failed attempts keep everyone out, so that nobody need be asked for a secret in vain.
    public func checkLockout() async throws { try await unlocking.run { try environment.home.checkLockout() } }

    /// Holds the home until the machine and its safes are gone. `command` is shown to anyone who finds it held.
    /// `pin` is asked only if the passphrase is right and a PIN is set. Each wrong secret counts towards the lockout.
    public func unlock(_ passphrase: Passphrase, for command: String, pin: PINSource = { _ in nil }) async throws
        -> Machine
    {
        Machine(try await unlocking.admit(passphrase, pin: pin, for: command))
    }

    /// Like `unlock`, but does not hold the home. Such a machine can list, verify and watch.
    public func unlockForReading(_ passphrase: Passphrase, pin: PINSource = { _ in nil }) async throws -> Machine {
        Machine(try await unlocking.admit(passphrase, pin: pin, for: nil))
    }

    /// Call after each wrong passphrase or PIN. Returns the photos that are wanted now.
    package func countWrongSecret() async throws -> [PhotoRequest] {
        try await unlocking.run {
            try IntruderFiles.countWrongSecret(at: environment.home).map {
                PhotoRequest(input: $0.input, files: $0.files)
            }
        }
    }

    /// The machine of an open safe, for `OpenSafe.backUp` and the secret of its backups alone. The lock closes it.
    package func unlockAgain(_ passphrase: Passphrase, pin: PINSource, beside safe: OpenSafe) async throws -> Machine {
        let machine = Machine(try await unlocking.admitAgain(passphrase, pin: pin, beside: safe.session))
        safe.whenLocked { [weak machine] in machine?.close() }
        return machine
    }

    /// Like `unlock`, for a restore. If the state file is damaged or missing, it is set aside and the machine starts empty.
    public func unlockForRestoring(_ passphrase: Passphrase, pin: PINSource = { _ in nil }, person: any Person)
        async throws -> Machine
    {
        let core = try await unlocking.admit(passphrase, pin: pin, for: "restore") {
            let text = "This machine's state file was damaged or missing, and has been set aside. Its items stay."
            AsyncPerson(person: person).notice(.setAside, text)
        }
        return Machine(core)
    }

    /// If the key file is damaged or missing, moves it and all that it would open into a new folder inside the home, so
    /// that a backup can be restored. Returns that folder's name, or nil if there was no need.
    public func setAsideIfKeyIsLost() async throws -> String? {
        try await unlocking.run { try DamagedHome(environment.home).setAsideIfKeyIsLost() }
    }

    private var unlocking: Unlocking { Unlocking(environment: environment) }
}
