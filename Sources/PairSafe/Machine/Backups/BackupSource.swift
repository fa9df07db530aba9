import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// Reads a backup from a file or a pipe, and proves it whole.
struct BackupSource: Sendable {
    let header: BackupHeader
    /// Empty for a pipe.
    let path: [UInt8]
    private let size: Int
    private let input: BackupInput
    /// The same bytes once more; nil for a pipe of which no copy is kept.
    private let again: BackupInput?

    init(path: [UInt8]?, spoolingIn folder: [UInt8]? = nil) throws {
        try ProcessProtection.enable()
        self = try explained {
            let name = path.map(readable) ?? "standard input"
            @Sendable func reading<Value>(_ step: () throws -> Value) throws -> Value {
                do { return try step() } catch let error as SystemError {
                    throw PairSafeError(.failed, .unreadableBackup, "Cannot read \(name): \(error).")
                }
            }
            let file = try reading {
                try path.map { try Folder.current.openStream($0) } ?? File(duplicating: BorrowedStream.input.descriptor)
            }
            let status = try file.status()
            if status.kind == .regular {
                let input: BackupInput = { buffer, offset in try reading { try file.read(into: buffer, at: offset) } }
                let place = path.flatMap { try? Folder.resolve($0) } ?? []
                return try BackupSource(path: place, size: status.size, input: input, again: input)
            }
            let spool = try folder.map(Self.spool)
            let input: BackupInput = { buffer, offset in
                let count = try reading { try fill(buffer, read: file.readSome) }
                try spool?.write(.init(rebasing: buffer[..<count]), at: offset)
                return count
            }
            guard let spool else { return try BackupSource(path: [], size: 0, input: input, again: nil) }
            return try BackupSource(path: [], size: 0, input: input) { try spool.read(into: $0, at: $1) }
        }
    }

    init(path: [UInt8], size: Int, input: @escaping BackupInput, again: BackupInput?) throws {
        header = try BackupHeader(reading: input)
        self.path = path
        self.size = size
        self.input = input
        self.again = again
    }

    func check(with secret: BackupSecret, keysOnly: Bool = false, call: CallContext) throws -> CheckedBackup {
        guard let key = try secret.key(for: header.lock) else { throw BackupError.wrongSecret }
        return try check(under: key, keysOnly: keysOnly, call: call)
    }

    func check(under key: RecoveryKey, keysOnly: Bool = false, call: CallContext) throws -> CheckedBackup {
        let reader = try BackupReader(header, key: key) { [input] buffer, offset in
            try call.cancellation.check()
            return try input(buffer, offset)
        }
        let manifest = reader.manifest
        var report = BackupReport(safes: manifest.safes.count, partners: manifest.partners.count, bytes: size)
        var (sets, storedBytes): ([SafeID: Fingerprint], Int) = ([:], 0)
        var whole: [SafeID: [ItemID]] = [:]
        do {
            if !keysOnly {
                (sets, storedBytes) = try readContents(of: reader, into: &report, whole: &whole, call: call)
            }
        } catch {
            let failure = PairSafeError(explaining: error)
            guard [.damagedBackup, .unreadableBackup].contains(failure.cause) else { throw failure }
            throw PairSafeError(
                failure.kind, failure.code,
                failure.message + " Its keys are whole: \"pairsafe restore FILE --keys-only\" takes those alone, "
                    + "and the items then come from your partner.")
        }
        var record = KnownBackup(of: manifest, at: path)
        record.finish(sets: sets)
        var state = MachineState(name: manifest.owner)
        state.partners = manifest.partners
        return CheckedBackup(
            contents: report, isKeysOnly: keysOnly || manifest.isKeysOnly, manifest: manifest, record: record,
            storedBytes: storedBytes, wholeIDs: whole, header: header, key: key,
            input: again, safes: manifest.safes.map { state.info($0.record) })
    }

    private func readContents(
        of reader: BackupReader, into report: inout BackupReport, whole: inout [SafeID: [ItemID]], call: CallContext
    ) throws -> (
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
                whole[safe, default: []].append(entry.id)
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
