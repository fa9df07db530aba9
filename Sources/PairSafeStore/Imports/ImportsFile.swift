import PairSafeCrypto
import PairSafeSystem

/// One safe's import memory on disk, for one thread at a time. Each block is sealed twice: under a key of the open
/// safe, and then under one of this machine's, since the partner may have kept the first. A move or a backup carries
/// *parcels*, which are blocks without the outer seal.
package struct ImportsFile {
    fileprivate static let name: String = "imports"
    private static let factsPerBlock: Int = 256
    private static let paddingStep: Int = 256
    private static let prefix: [UInt8] = StoredFile.imports.prefix
    /// A flag, and then at least an empty envelope.
    private static let parcelSizes: ClosedRange<Int> = (1 + WrappingKey.envelopeOverhead)...(32 << 10)

    private let disk: any Disk
    private let folder: String
    private let room: DiskRoom
    private let machineKey: WrappingKey
    private var path: String { "\(folder)/\(Self.name)" }

    package init(of items: ItemStore) {
        (folder, disk, room) = (items.folder, items.disk, items.room)
        machineKey = WrappingKey(deriving: items.key.secret, .imports)
    }

    package static func isParcel(_ bytes: [UInt8]) -> Bool { parcelSizes.contains(bytes.count) && bytes[0] <= 1 }

    /// False while only adds and removals have written here.
    package func hasImported() throws -> Bool {
        var found = false
        try scan { found = found || $0[0] == 1 }
        return found
    }

    /// What an import writes is durable on return.
    package func append(_ facts: [ImportFact], key: LogKey, byImport: Bool) throws {
        guard !facts.isEmpty else { return }
        let (safeKey, flag): (WrappingKey, [UInt8]) = (Self.safeKey(key), [byImport ? 1 : 0])
        try append(
            parcels: facts.pieces(of: Self.factsPerBlock).map { piece in
                var plaintext = ByteWriter.build { writer in
                    writer.list(piece) { $1.write(to: &$0) }
                    writer.pad(toMultipleOf: Self.paddingStep)
                }
                defer { plaintext.wipe() }
                return flag + safeKey.seal(plaintext, header: Self.prefix + flag)
            })
        if byImport { try flush() }
    }

    /// `keys` are the log keys of every epoch. Returns false if part of the file was damaged; that part is dropped.
    package func read(keys: [LogKey], each take: (ImportFact) -> Void) throws -> Bool {
        let safeKeys = keys.map(Self.safeKey)
        let isWhole = try scan { parcel in
            let header = Self.prefix + parcel.prefix(1)
            guard var plaintext = safeKeys.lazy.compactMap({ try? $0.open(parcel[1...], header: header) }).first
            else { return }
            defer { plaintext.wipe() }
            let facts = try? ByteReader.parse(plaintext[...]) { reader in
                let facts = try reader.list(atMost: Self.factsPerBlock, ImportFact.init)
                try reader.padding()
                return facts
            }
            facts?.forEach(take)
        }
        if !isWhole { try dropDamage() }
        return isWhole
    }

    /// Returns false if there was nothing to erase.
    package func erase() throws -> Bool {
        try disk.removeIfPresent(path + ".new")
        guard let size = try disk.openIfPresent(path)?.size() else { return false }
        // A backup's hard link must keep its bytes, so they are overwritten only once no name leads to them.
        let file = try disk.open(path, .update)
        try disk.remove(path)
        try disk.flush([folder])
        guard try file.isUnlinked() else { return true }
        let zeros = [UInt8](repeating: 0, count: 1 << 16)
        for offset in stride(from: 0, to: size, by: zeros.count) {
            try? file.write(Array(zeros.prefix(size - offset)), at: offset)
        }
        try? file.flush()
        return true
    }

    package func forEachParcel(_ take: ([UInt8]) throws -> Void) throws {
        var failure: (any Error)?
        try scan { parcel in
            guard failure == nil else { return }
            do { try take(parcel) } catch { failure = error }
        }
        if let failure { throw failure }
    }

    func append(parcels: [[UInt8]]) throws {
        let bytes = parcels.flatMap(block)
        try room.take(bytes.count)
        let file = try disk.open(path, .update)
        let size = try file.size()
        let end = size < StoredFile.prefixSize ? 0 : size
        do {
            try file.write(end == 0 ? Self.prefix + bytes : bytes, at: end)
        } catch {
            // Half a block would look like damage.
            try? file.truncate(to: end)
            throw error
        }
    }

    func flush() throws { try disk.flush([path, folder]) }

    private static func safeKey(_ key: LogKey) -> WrappingKey { WrappingKey(deriving: key.secret, .imports) }

    private func block(_ parcel: [UInt8]) -> [UInt8] { BlockFile.block(machineKey.seal(parcel, header: Self.prefix)) }

    /// Returns false if any of the file could not be read.
    @discardableResult
    private func scan(_ take: ([UInt8]) -> Void) throws -> Bool {
        guard let file = try disk.openIfPresent(path), case let size = try file.size(), size > 0 else {
            return true
        }
        let scan = try BlockFile(file: file).scan { sealed, _ in
            guard let parcel = try? machineKey.open(sealed[...], header: Self.prefix), Self.isParcel(parcel) else {
                return false
            }
            take(parcel)
            return true
        }
        return try scan.end == size && scan.lastGapEnd == 0 && start(of: file) == Self.prefix
    }

    private func start(of file: any DiskFile) throws -> [UInt8] {
        try BlockFile(file: file).read(StoredFile.prefixSize, at: 0)
    }

    private func dropDamage() throws {
        var good: [UInt8] = []
        try scan { good += block($0) }
        // With a block that opens, a higher version is only rot.
        if good.isEmpty, let file = try disk.openIfPresent(path) {
            do { _ = try StoredFile.imports.version(of: start(of: file)) } catch StoreError.damaged {}
        }
        try disk.install(Self.prefix + good, as: Self.name, in: folder, replacing: true)
    }
}

extension MachineStore {
    /// True if the person has run `import` in this safe, so that its memory is worth a newer kind of backup.
    package func hasImported(into safe: SafeID) throws -> Bool {
        try disk.openIfPresent("\(folder(of: safe))/\(ImportsFile.name)") != nil
            && ImportsFile(of: reopened(holding: nil).items(of: safe)).hasImported()
    }
}
