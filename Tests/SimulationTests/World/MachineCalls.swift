@testable import PairSafe

/// What `Machine` forwards to, without its threads.
extension MachineCore {
    func pair(reattach: Bool, call: CallContext) throws -> PartnerInfo {
        try Pairing(machine: self, call: call).run(reattach: reattach)
    }

    func sync(with partner: String?, call: CallContext) throws { try ClosedTrade.sync(self, with: partner, call: call) }

    func watch(with partner: String?, call: CallContext) throws {
        try Watching(machine: self).run(with: partner, call: call)
    }

    func receiveMove(call: CallContext) throws -> MoveReport { try MoveReceiver(machine: self, call: call).run() }

    func sendMove(call: CallContext) throws -> MoveReport { try MoveSender(machine: self, call: call).run() }

    func backUp(to target: BackupTarget, call: CallContext) throws -> BackupReport {
        try BackingUp(machine: self, call: call).run(to: target)
    }

    func restore(_ backup: CheckedBackup, offeringRemoved: Bool, call: CallContext) throws -> RestoreReport {
        try Restoring(machine: self, call: call).run(backup, offeringRemoved: offeringRemoved)
    }

    func guards() throws -> Guards { try GuardSettings(machine: self).guards() }

    func setPIN(_ pin: PIN?) throws { try GuardSettings(machine: self).setPIN(pin) }

    func setDuressPIN(_ pin: PIN?) throws { try GuardSettings(machine: self).setDuressPIN(pin) }

    func setDuressPassphrase(_ new: Passphrase?) throws { try GuardSettings(machine: self).setDuressPassphrase(new) }

    func setDecoy(_ new: Passphrase) throws { try GuardSettings(machine: self).setDecoy(new) }

    func clearDecoy() throws { try GuardSettings(machine: self).clearDecoy() }

    func changePassphrase(from old: Passphrase, to new: Passphrase) throws {
        try GuardSettings(machine: self).changePassphrase(from: old, to: new)
    }

    func setBoundToTPM(_ isBound: Bool, passphrase: Passphrase, others: [Passphrase]) throws {
        try GuardSettings(machine: self).setBoundToTPM(isBound, passphrase: passphrase, others: others)
    }

    func remove(ids: [String], from safe: SafeInfo) throws -> Int {
        try ClosedSafe(machine: self).remove(ids: ids, from: safe)
    }

    func verify(_ safes: [SafeInfo], call: CallContext) throws -> VerifyReport {
        try ClosedSafe(machine: self).verify(safes, call: call)
    }

    func destroy(_ safe: SafeInfo) throws { try Parting(machine: self).destroy(safe) }

    func destroyAll() throws { try Parting(machine: self).destroyAll() }

    func unpair(_ name: String) throws { try Parting(machine: self).unpair(name) }

    func discardDrops(in safe: SafeInfo) throws -> Int { try Dropping(machine: self).discardDrops(in: safe) }

    func drop(
        named name: [UInt8], into safe: SafeInfo, cancellation: Cancellation,
        read: (UnsafeMutableRawBufferPointer) throws -> Int
    ) throws -> AddReport {
        try Dropping(machine: self).drop(named: name, into: safe, cancellation: cancellation, read: read)
    }

    func setBackupSecret(_ secret: BackupSecret) throws { try BackupSettings(machine: self).setBackupSecret(secret) }

    func isBackupSecretOld() throws -> Bool { try BackupSettings(machine: self).isBackupSecretOld() }

    func backups(of safe: SafeInfo) throws -> [BackupInfo] { try BackupSettings(machine: self).backups(of: safe) }

}
