import PairSafeCrypto

/// The kinds of part in a backup's stream.
enum BackupPartType: UInt8 {
    case machine = 1
    case safe, removals, log, item, drop, imports

    /// The limit on a part that is read into memory.
    static let largestBody: Int = 1 << 20
}

/// The first parts of a backup: all but the ciphertext.
package struct BackupManifest: Sendable {
    package struct Safe: Sendable {
        /// Its epochs are those of `halves`.
        package let record: KnownSafe
        package let halves: [(epoch: Epoch, half: Half)]

        /// The removals of its inbox that keep a drop from being offered again.
        package let settledDrops: [ItemID]

        /// Release 1 could not open them. Known only while a backup is written.
        fileprivate let hasNewerDrops: Bool
        /// Only version 3 can carry the import memory. Known only while a backup is written.
        fileprivate let hasImported: Bool

        package init(
            _ safe: KnownSafe, halves: [(epoch: Epoch, half: Half)], settledDrops: [ItemID] = [],
            hasNewerDrops: Bool = false, hasImported: Bool = false
        ) {
            (self.settledDrops, self.hasNewerDrops, self.hasImported) = (settledDrops, hasNewerDrops, hasImported)
            var record = safe
            record.epochs = halves.map(\.epoch)
            self.record = record
            self.halves = halves
        }
    }

    package let owner: String
    package let date: Int64
    package let isKeysOnly: Bool
    package let partners: [KnownPartner]
    package let tombstones: [Tombstone]
    package private(set) var safes: [Safe] = []

    /// The lowest that can say all this, so that as many releases as possible can restore it.
    var version: UInt16 {
        if RecordLayout(holding: partners, safes.map(\.record)) == .second || safes.contains(where: \.hasNewerDrops) {
            return 3
        }
        if !isKeysOnly, safes.contains(where: \.hasImported) { return 3 }
        return safes.allSatisfy(\.settledDrops.isEmpty) ? 1 : 2
    }

    package func partner(of safe: KnownSafe) -> KnownPartner? { partners.first { $0.id == safe.partner } }

    func parts(key: CarryKey) -> [(type: BackupPartType, body: [UInt8])] {
        let layout = Self.layout(ofVersion: version)
        let machine = ByteWriter.build { writer in
            writer.text(owner)
            writer.integer(date)
            writer.flag(isKeysOnly)
            writer.list(partners) { $1.write(to: &$0, key: key, layout: layout) }
            writer.list(tombstones) { $1.write(to: &$0) }
            writer.integer(UInt16(safes.count))
        }
        let hasDrops = version >= 2
        return [(.machine, machine)]
            + safes.map { safe in
                let wrapped = safe.halves.flatMap { key.wrap($1, header: Self.header(safe.record.id, $0)) }
                let drops = hasDrops ? ByteWriter.build { $0.list(safe.settledDrops) { $0.identifier($1) } } : []
                return (.safe, ByteWriter.build { safe.record.write(to: &$0, layout: layout) } + wrapped + drops)
            }
    }

    /// Also returns how many `safe` parts follow.
    static func readMachine(from reader: inout ByteReader, key: CarryKey, version: UInt16) throws -> (
        BackupManifest, safes: Int
    ) {
        let manifest = BackupManifest(
            owner: try reader.name(), date: try reader.integer(), isKeysOnly: try reader.flag(),
            partners: try reader.list(atMost: Limits.partners) {
                try KnownPartner(from: &$0, key: key, layout: layout(ofVersion: version))
            },
            tombstones: try reader.list(atMost: Limits.tombstones, Tombstone.init))
        let count = Int(try reader.integer(UInt16.self))
        guard count <= Limits.safes else { throw EncodingFault() }
        return (manifest, count)
    }

    mutating func readSafe(from reader: inout ByteReader, key: CarryKey, version: UInt16) throws {
        let record = try KnownSafe(from: &reader, layout: Self.layout(ofVersion: version))
        guard !record.epochs.isEmpty, partner(of: record) != nil, !safes.contains(where: { $0.record.id == record.id })
        else { throw EncodingFault() }
        let halves = try record.epochs.map { epoch -> (epoch: Epoch, half: Half) in
            let half: Half = try key.unwrap(reader.bytes(Half.wrappedSize), header: Self.header(record.id, epoch))
            guard half.publicKeys(of: record.id) == epoch.own else { throw EncodingFault() }
            return (epoch, half)
        }
        let drops: [ItemID] = version >= 2 ? try reader.list(atMost: Inbox.mostSettled) { try $0.identifier() } : []
        safes.append(Safe(record, halves: halves, settledDrops: drops))
    }

    private static func layout(ofVersion version: UInt16) -> RecordLayout { version >= 3 ? .second : .first }

    private static func header(_ safe: SafeID, _ epoch: Epoch) -> [UInt8] {
        Label.half.bytes + safe.bytes + epoch.tag.bytes
    }
}

extension BackupManifest {
    package init(of state: MachineState, safes: [Safe], date: Int64, isKeysOnly: Bool) {
        self.init(
            owner: state.name, date: date, isKeysOnly: isKeysOnly, partners: state.partners,
            tombstones: state.tombstones, safes: safes)
    }
}
