import PairSafeCrypto

/// The kinds of part in a backup's stream.
enum BackupPartType: UInt8 {
    case machine = 1
    case safe, removals, log, item, drop

    /// The limit on a part that is read into memory.
    static let largestBody: Int = 1 << 20
}

/// The first parts of a backup: all but the ciphertext.
package struct BackupManifest: Sendable {
    package struct Safe: Sendable {
        /// Its epochs are those of `halves`.
        package let record: SafeRecord
        package let halves: [(epoch: Epoch, half: Half)]

        package init(_ safe: SafeRecord, halves: [(epoch: Epoch, half: Half)]) {
            var record = safe
            record.epochs = halves.map(\.epoch)
            self.record = record
            self.halves = halves
        }
    }

    package let owner: String
    package let date: Int64
    package let isKeysOnly: Bool
    package let partners: [PartnerRecord]
    package let tombstones: [Tombstone]
    package private(set) var safes: [Safe] = []

    package func partner(of safe: SafeRecord) -> PartnerRecord? { partners.first { $0.id == safe.partner } }

    func parts(key: CarryKey) -> [(type: BackupPartType, body: [UInt8])] {
        let machine = ByteWriter.build { writer in
            writer.text(owner)
            writer.integer(date)
            writer.flag(isKeysOnly)
            writer.list(partners) { $1.write(to: &$0, key: key) }
            writer.list(tombstones) { $1.write(to: &$0) }
            writer.integer(UInt16(safes.count))
        }
        return [(.machine, machine)]
            + safes.map { safe in
                let wrapped = safe.halves.flatMap { key.wrap($1, header: Self.header(safe.record.id, $0)) }
                return (.safe, ByteWriter.build(safe.record.write) + wrapped)
            }
    }

    /// Also returns how many `safe` parts follow.
    static func readMachine(from reader: inout ByteReader, key: CarryKey) throws -> (BackupManifest, safes: Int) {
        let manifest = BackupManifest(
            owner: try reader.name(), date: try reader.integer(), isKeysOnly: try reader.flag(),
            partners: try reader.list(atMost: Limits.partners) { try PartnerRecord(from: &$0, key: key) },
            tombstones: try reader.list(atMost: Limits.tombstones, Tombstone.init))
        let count = Int(try reader.integer(UInt16.self))
        guard count <= Limits.safes else { throw EncodingFault() }
        return (manifest, count)
    }

    mutating func readSafe(from reader: inout ByteReader, key: CarryKey) throws {
        let record = try SafeRecord(from: &reader)
        guard !record.epochs.isEmpty, partner(of: record) != nil, !safes.contains(where: { $0.record.id == record.id })
        else { throw EncodingFault() }
        let halves = try record.epochs.map { epoch -> (epoch: Epoch, half: Half) in
            let half: Half = try key.unwrap(reader.bytes(Half.wrappedSize), header: Self.header(record.id, epoch))
            guard half.publicKeys(of: record.id) == epoch.own else { throw EncodingFault() }
            return (epoch, half)
        }
        safes.append(Safe(record, halves: halves))
    }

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
