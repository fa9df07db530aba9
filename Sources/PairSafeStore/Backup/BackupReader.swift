import PairSafeCrypto

/// Reads a backup in one pass and in flat memory. It is whole only once `next` has returned nil.
package final class BackupReader {
    /// What follows the manifest.
    package enum Part {
        case removals([ItemID])
        case log([UInt8])
        /// One parcel of the import memory.
        case imports([UInt8])
        /// Its bytes come from `readItem`, or are passed over.
        case item(SetEntry)
        /// Likewise, for the inbox.
        case drop(SetEntry)
    }

    private static let idSize: Int = 16

    package let manifest: BackupManifest
    private let chunks: ChunkReader
    private let safes: Set<SafeID>
    private let version: UInt16
    private var unread: Int = 0

    package init(_ header: BackupHeader, key: RecoveryKey, input: @escaping BackupInput) throws {
        let keys = try header.keys(under: key)
        let chunks = ChunkReader(keys: keys, input: input, from: header.bytes.count)
        var (manifest, count) = try chunks.part(.machine) {
            try BackupManifest.readMachine(from: &$0, key: keys.carry, version: header.version)
        }
        while count > 0 {
            try chunks.part(.safe) { try manifest.readSafe(from: &$0, key: keys.carry, version: header.version) }
            count -= 1
        }
        self.chunks = chunks
        self.manifest = manifest
        version = header.version
        safes = Set(manifest.safes.map(\.record.id))
    }

    package func next() throws -> (safe: SafeID, part: Part)? {
        try readItem { _ in }
        if try chunks.isAtEnd() { return nil }
        let (type, length) = try chunks.partHead()
        guard length >= Self.idSize, case let safe = SafeID(prefixOf: try chunks.bytes(Self.idSize)),
            safes.contains(safe)
        else { throw chunks.damage }
        let rest = length - Self.idSize
        switch type {
        case .machine, .safe:
            throw chunks.damage
        case .removals:
            return try chunks.parse(rest) { reader in
                var ids: [ItemID] = []
                while !reader.isAtEnd { ids.append(try reader.identifier()) }
                return (safe, .removals(ids))
            }
        case .log:
            return (safe, .log(try chunks.parse(rest) { Array($0.rest()) }))
        case .imports:
            let parcel = try chunks.parse(rest) { Array($0.rest()) }
            guard version >= 3, ImportsFile.isParcel(parcel) else { throw chunks.damage }
            return (safe, .imports(parcel))
        case .item, .drop:
            guard rest > Self.idSize else { throw chunks.damage }
            let id = ItemID(prefixOf: try chunks.bytes(Self.idSize))
            unread = rest - Self.idSize
            return (safe, type == .item ? .item(SetEntry(id: id, size: unread)) : .drop(SetEntry(id: id, size: unread)))
        }
    }

    package func readItem(take: (ArraySlice<UInt8>) throws -> Void) throws {
        defer { unread = 0 }
        try chunks.read(unread, take: take)
    }

    /// For a file, when the item's bytes need not be authenticated.
    package func seekPastItem() throws {
        defer { unread = 0 }
        try chunks.skip(unread)
    }

    /// Reads the item, and says whether its own checksum holds.
    package func checkItem(_ entry: SetEntry, progress: (Int) -> Void) throws -> Bool {
        var check = ChecksumCheck(entry)
        try readItem { piece in
            piece.withUnsafeBytes { check.add($0) }
            progress(piece.count)
        }
        return check.isWhole
    }
}

extension ChunkReader {
    fileprivate var damage: BackupError { .damaged(from: offset) }

    fileprivate func partHead() throws -> (type: BackupPartType, length: Int) {
        let (code, length): (UInt8, Int) = try parse(9) { (try $0.integer(), try $0.size()) }
        guard let type = BackupPartType(rawValue: code) else { throw BackupError.newerVersion }
        return (type, length)
    }

    fileprivate func part<Value>(_ type: BackupPartType, _ body: (inout ByteReader) throws -> Value) throws -> Value {
        let head = try partHead()
        guard head.type == type else { throw damage }
        return try parse(head.length, body)
    }

    fileprivate func parse<Value>(_ count: Int, _ body: (inout ByteReader) throws -> Value) throws -> Value {
        guard count <= BackupPartType.largestBody else { throw damage }
        let input = try bytes(count)
        do { return try ByteReader.parse(input[...], body) } catch { throw damage }
    }
}
