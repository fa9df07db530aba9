import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// A backup that is about to be read. Nothing here needs a machine that is set up.
public struct Backup: Sendable {
    let header: BackupHeader
    /// Empty for a pipe.
    let path: [UInt8]
    private let size: Int
    private let input: BackupInput
    /// The same bytes once more; nil for a pipe of which no copy is kept.
    private let again: BackupInput?

    /// Opens a file or a pipe, or standard input for nil, and reads the header. A pipe is read only once: to restore
    /// from one, name a folder, where a nameless copy of the encrypted stream then lies until this value is gone.
    public init(path: [UInt8]?, spoolingIn folder: [UInt8]? = nil) throws {
        try ProcessProtection.enable()
        self = try explained {
            let name = path.map(readable) ?? "standard input"
            @Sendable func reading<Value>(_ step: () throws -> Value) throws -> Value {
                do { return try step() } catch let error as SystemError {
                    throw PairSafeError(.failed, "unreadable-backup", "Cannot read \(name): \(error).")
                }
            }
            let file = try reading {
                try path.map { try Folder.current.openStream($0) } ?? File(duplicating: BorrowedStream.input.descriptor)
            }
            let status = try file.status()
            if status.kind == .regular {
                let input: BackupInput = { buffer, offset in try reading { try file.read(into: buffer, at: offset) } }
                let place = path.flatMap { try? Folder.resolve($0) } ?? []
                return try Backup(path: place, size: status.size, input: input, again: input)
            }
            let spool = try folder.map(Self.spool)
            let input: BackupInput = { buffer, offset in
                let count = try reading { try fill(buffer, read: file.readSome) }
                try spool?.write(.init(rebasing: buffer[..<count]), at: offset)
                return count
            }
            guard let spool else { return try Backup(path: [], size: 0, input: input, again: nil) }
            return try Backup(path: [], size: 0, input: input) { try spool.read(into: $0, at: $1) }
        }
    }

    package init(path: [UInt8], size: Int, input: @escaping BackupInput, again: BackupInput?) throws {
        header = try BackupHeader(reading: input)
        self.path = path
        self.size = size
        self.input = input
        self.again = again
    }

    /// False if a recovery code, or its cards, open it.
    public var needsPassphrase: Bool { header.lock != .code }

    /// Reads and authenticates every byte, and changes nothing. After a wrong secret it may be called again.
    /// With `keysOnly` it stops after the halves, and a restore takes only those: damage further on then costs nothing.
    public func check(with secret: BackupSecret, keysOnly: Bool = false, person: any Person) async throws
        -> CheckedBackup
    {
        let scheduler = SystemScheduler()
        return try await blocking(on: scheduler) { cancellation in
            let person = AsyncPerson(person: person)
            return try check(
                with: secret, keysOnly: keysOnly,
                call: CallContext(person: person, cancellation: cancellation, via: .init(), on: scheduler))
        }
    }

    package func check(with secret: BackupSecret, keysOnly: Bool = false, call: CallContext) throws -> CheckedBackup {
        guard let key = try secret.key(for: header.lock) else { throw BackupError.wrongSecret }
        let reader = try BackupReader(header, key: key) { [input] buffer, offset in
            try call.cancellation.check()
            return try input(buffer, offset)
        }
        let manifest = reader.manifest
        var report = BackupReport(safes: manifest.safes.count, partners: manifest.partners.count, bytes: size)
        var (sets, storedBytes): ([SafeID: Fingerprint], Int) = ([:], 0)
        do {
            if !keysOnly { (sets, storedBytes) = try readContents(of: reader, into: &report, call: call) }
        } catch {
            let failure = PairSafeError(explaining: error)
            guard ["damaged-backup", "unreadable-backup"].contains(failure.code) else { throw failure }
            throw PairSafeError(
                failure.kind, failure.code,
                failure.message + " Its keys are whole: \"pairsafe restore FILE --keys-only\" takes those alone, "
                    + "and the items then come from your partner.")
        }
        var record = KnownBackup(of: manifest, at: path)
        record.finish(sets: sets)
        return CheckedBackup(
            contents: report, isKeysOnly: keysOnly || manifest.isKeysOnly, manifest: manifest, record: record,
            storedBytes: storedBytes, header: header, key: key,
            input: again)
    }

    private func readContents(of reader: BackupReader, into report: inout BackupReport, call: CallContext) throws -> (
        sets: [SafeID: Fingerprint], storedBytes: Int
    ) {
        var tally = Tally(.verifying, on: ProgressMeter(call), total: size)
        defer { tally.finish() }
        var (sets, storedBytes): ([SafeID: Fingerprint], Int) = ([:], 0)
        while let (safe, part) = try reader.next() {
            if case .removals(let ids) = part {
                for id in ids { sets[safe, default: Fingerprint()].insert(SetEntry(removing: id)) }
            }
            guard case .item(let entry) = part else { continue }
            let count = entry.id.isRecord ? 0 : 1
            tally.items += count
            if try reader.checkItem(entry, progress: { tally.advance(by: $0) }) {
                report.items += count
            } else {
                report.damaged += 1
            }
            sets[safe, default: Fingerprint()].insert(entry)
            storedBytes += entry.size
        }
        return (sets, storedBytes)
    }

    private static func spool(in folder: [UInt8]) throws -> any DiskFile {
        let (disk, name) = (LocalDisk(path: folder), "backup-" + randomBytes(8).hex)
        try disk.makeFolder(".")
        let file = try disk.open(name, .replace)
        try disk.remove(name)
        return file
    }
}

/// A backup that has been proved whole, and the key to it.
public struct CheckedBackup: Sendable {
    /// What it holds. Its size is 0 if it came through a pipe.
    public let contents: BackupReport
    /// True if it has no items, or they were not read.
    public let isKeysOnly: Bool
    let manifest: BackupManifest
    let record: KnownBackup
    let storedBytes: Int
    let header: BackupHeader
    let key: RecoveryKey
    let input: BackupInput?

    /// The name of the person whose machine wrote it.
    public var owner: String { manifest.owner }
    /// When it was made, in seconds since 1970.
    public var date: Int64 { manifest.date }

    /// Its safes, as they were then.
    public var safes: [SafeInfo] {
        var state = MachineState(name: owner)
        state.partners = manifest.partners
        return manifest.safes.map { state.info($0.record) }
    }
}
