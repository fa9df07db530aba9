import PairSafeSystem

/// A backup that is about to be read. Nothing here needs a machine that is set up.
public struct Backup: Sendable {
    let source: BackupSource

    /// Opens a file or a pipe, or standard input for nil, and reads the header. A pipe is read only once: to restore
    /// from one, name a folder, where a nameless copy of the encrypted stream then lies until this value is gone.
    public init(path: [UInt8]?, spoolingIn folder: [UInt8]? = nil) throws {
        source = try BackupSource(path: path, spoolingIn: folder)
    }

    /// False if a recovery code, or its cards, open it.
    public var needsPassphrase: Bool { source.header.lock != .code }

    /// Reads and authenticates every byte, and changes nothing. After a wrong secret it may be called again.
    /// With `keysOnly` it stops after the halves, and a restore takes only those: damage further on then costs nothing.
    public func check(with secret: BackupSecret, keysOnly: Bool = false, person: any Person) async throws
        -> CheckedBackup
    {
        let scheduler = SystemScheduler()
        return try await blocking(on: scheduler) { cancellation in
            let person = AsyncPerson(person: person)
            return try source.check(
                with: secret, keysOnly: keysOnly,
                call: CallContext(person: person, cancellation: cancellation, via: .init(), on: scheduler))
        }
    }
}

extension CheckedBackup {
    /// What the safes in that home have beyond this backup, judged by the names of their files, so without any secret.
    /// Empty if the home has none of the backup's safes.
    package func gaps(inHomeAt path: [UInt8]) async throws -> [BackupGap] {
        try await blocking(on: SystemScheduler()) { _ in try BackupCoverage(backup: self).gaps(inHomeAt: path) }
    }
}
