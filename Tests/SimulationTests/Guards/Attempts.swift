import Testing

@testable import PairSafe

enum Secrets {
    static let owner = "open sesame"
    static let duress = "under the gun"
    static let decoy = "nothing to see"
    static let wrong = "just a guess"
    static let pin = "480291"
    static let duressPIN = "736104"
    static let wrongPIN = "905317"
}

extension Host {
    /// Starts a command with these secrets in place of the usual ones.
    func start<Value>(with passphrase: String, pin: String? = nil, _ body: @escaping (MachineCore) throws -> Value)
        -> Running<Value>
    {
        start { run in
            try body(
                MachineCore(
                    unlocking: run.environment, passphrase: Passphrase(passphrase), pin: pin.map { try PIN($0) },
                    for: nil))
        }
    }

    /// The error's code, or the names of the safes.
    @discardableResult
    func attempt(_ passphrase: String, pin: String? = nil) -> String {
        switch start(with: passphrase, pin: pin, { $0.store.state.safes.map(\.name) }).result() {
        case .success(let names): "\(names)"
        case .failure(let error): error.code
        }
    }

    func failures(_ passphrase: String = Secrets.owner) throws -> FailedAttempts {
        try start(with: passphrase, pin: pin) { $0.failedAttempts }.result().get()
    }

    func change(_ body: @escaping (MachineCore) throws -> Void) throws { try run { try body($0.machine()) } }

    func setPINs() throws {
        try change {
            try $0.setPIN(PIN(Secrets.pin))
            try $0.setDuressPIN(PIN(Secrets.duressPIN))
        }
        pin = Secrets.pin
    }

    func setDuressAndDecoy() throws {
        try change {
            try $0.setDuressPassphrase(Passphrase(Secrets.duress))
            try $0.setDecoy(Passphrase(Secrets.decoy))
        }
    }

    /// The person at this computer who knows only the decoy's passphrase.
    var decoy: Host {
        let other = Host(name, on: lan)
        (other.drive, other.computer, other.passphrase) = (drive, computer, Secrets.decoy)
        return other
    }

    var rootFolders: Set<Substring> { Set(files(in: "/").map { $0.path.prefix(32) }) }
}

/// Runs `scenario` with a mishap at its first step, then its second, and so on until it is not struck.
func atEveryStep(
    of mishap: Mishap, after prepare: @escaping (Host) throws -> Void = { _ in },
    _ scenario: @escaping (Couple, _ arm: (Host) -> Void) throws -> Life
) throws {
    try withCouple(items: ["a-100"]) { couple in
        try prepare(couple.ana)
        let original = couple.ana
        for step in 1... {
            couple.ana = original.copy()
            do {
                guard try scenario(couple, { $0.nextFate = (mishap, step) }).wasStruck else {
                    return try require(step > 5, "the command took so few steps that it cannot have run")
                }
            } catch {
                throw Violation("step \(step): \(error)")
            }
        }
    }
}

let holiday = #"["holiday"]"#
let empty = "[]"
