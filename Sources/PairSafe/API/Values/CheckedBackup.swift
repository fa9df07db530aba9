import PairSafeCrypto
import PairSafeStore

/// A backup that has been proved whole, and the key to it.
public struct CheckedBackup: Sendable {
    /// What it holds. Its size is 0 if it came through a pipe.
    public let contents: BackupReport
    /// True if it has no items, or they were not read.
    public let isKeysOnly: Bool
    let manifest: BackupManifest
    let record: KnownBackup
    let storedBytes: Int
    /// The items and records that a restore would bring.
    let wholeIDs: [SafeID: [ItemID]]
    let header: BackupHeader
    let key: RecoveryKey
    let input: BackupInput?

    /// The name of the person whose machine wrote it.
    public var owner: String { manifest.owner }
    /// When it was made, in seconds since 1970.
    public var date: Int64 { manifest.date }

    /// Its safes, as they were then.
    public let safes: [SafeInfo]
}
