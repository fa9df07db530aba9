import PairSafeCrypto
import PairSafeSystem

/// One fact that guards no secret, kept as an empty file so that the state's format need not change for it.
package struct Reminder {
    private let disk: any Disk
    private let folder: String
    private let name: String

    /// An opening has found that the partner never stored this epoch's half.
    package static func abandoned(_ epoch: Epoch, of safe: SafeID, in store: MachineStore) -> Reminder {
        Reminder(disk: store.disk, folder: store.folder(of: safe), name: "abandoned-\(epoch.tag.hex)")
    }

    /// The secret of the backups is from before a rekey, and the person has not yet decided whether to keep it.
    package static func oldBackupSecret(in store: MachineStore) -> Reminder {
        Reminder(disk: store.disk, folder: store.folder, name: "old-code")
    }

    /// The person has been told that the partner has release 1.
    package static func olderPartner(of safe: SafeID, in store: MachineStore) -> Reminder {
        Reminder(disk: store.disk, folder: store.folder(of: safe), name: "older-partner")
    }

    package var isSet: Bool { (try? disk.open("\(folder)/\(name)", .read)) != nil }

    package func set() throws {
        _ = try disk.open("\(folder)/\(name)", .update)
        try disk.flush([folder])
    }

    package func clear() throws { try disk.removeIfPresent("\(folder)/\(name)") }
}
