/// What guards this machine. Unlocked as a decoy, the calls for a duress passphrase, a decoy and the TPM report
/// success and have no effect.
extension Machine {
    /// What was tried in vain since the last good unlock.
    public var failedAttempts: FailedAttempts { core.failedAttempts }

    /// Reads which guards are set.
    public func guards() async throws -> Guards { try await run { try GuardSettings(machine: $0).guards() } }

    /// From now on, every unlock takes this PIN. A duress PIN stays; nil removes both.
    public func setPIN(_ pin: PIN?) async throws { try await run { try GuardSettings(machine: $0).setPIN(pin) } }

    /// Unlocking with this PIN destroys every half and gives an empty machine. Needs a PIN; nil removes it.
    public func setDuressPIN(_ pin: PIN?) async throws {
        try await run { try GuardSettings(machine: $0).setDuressPIN(pin) }
    }

    /// Unlocking with this passphrase destroys every half and gives an empty machine. Nil removes it.
    public func setDuressPassphrase(_ passphrase: Passphrase?) async throws {
        try await run { try GuardSettings(machine: $0).setDuressPassphrase(passphrase) }
    }

    /// Makes a second, empty machine in this home, which this passphrase unlocks. Throws if there is one.
    public func setDecoy(_ passphrase: Passphrase) async throws {
        try await run { try GuardSettings(machine: $0).setDecoy(passphrase) }
    }

    /// Destroys the decoy and its halves, without asking.
    public func clearDecoy() async throws { try await run { try GuardSettings(machine: $0).clearDecoy() } }

    /// Binds the keys to this computer's TPM, or frees them. That takes every passphrase again: this machine's, and in
    /// `others` the duress passphrase and the decoy's, where set.
    public func setBoundToTPM(_ isBound: Bool, passphrase: Passphrase, others: [Passphrase] = []) async throws {
        try await run { try GuardSettings(machine: $0).setBoundToTPM(isBound, passphrase: passphrase, others: others) }
    }
}
