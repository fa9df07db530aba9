import PairSafeCrypto
import PairSafeSystem

/// A stored record: header, sealed payload, checksum.
package struct SealedRecord {
    package static let largestPayload: Int = 1 << 20
    /// Lists keep these in memory and in the index.
    package static let largestListedPayload: Int = 60 << 10
    /// Leaves room for header and padding. A larger record is never fetched.
    package static let largestFile: Int = 2 * largestPayload

    private static let saltSize: Int = 16
    private static let nonce: [UInt8] = [UInt8](repeating: 0, count: Cipher.nonceSize)

    package let id: ItemID
    package let item: ItemID
    /// Of the list key; or, in a derived record, of the item.
    package let epoch: UInt32
    private let salt: [UInt8]
    private var prefix: [UInt8] = StoredFile.record.prefix
    private var body: ArraySlice<UInt8> = []

    package init(_ payload: [UInt8], id: ItemID, item: ItemID, epoch: UInt32, keys: any ItemKeys) throws {
        precondition(id.isRecord && id.high == item.high && payload.count <= Self.largestPayload)
        (self.id, self.item, self.epoch, salt) = (id, item, epoch, randomBytes(Self.saltSize))
        var padded = ItemFormat.padded(payload)
        defer { padded.wipe() }
        body = try cipher(keys).seal(padded, nonce: Self.nonce, header: header)[...]
    }

    package init(parsing file: [UInt8]) throws(StoreError) {
        (id, item, epoch, salt, body) = try StoredFile.record.parse(file) {
            (
                try $0.identifier(), try $0.identifier(), try $0.integer(), try $0.bytes(Self.saltSize),
                $0.rest().dropLast(Checksum.size)
            )
        }
        guard id.isRecord, !item.isRecord, id.high == item.high else { throw .damaged(.record) }
        prefix = StoredFile.prefix(of: file)
    }

    init(_ id: ItemID, in file: any DiskFile) throws {
        try self.init(parsing: file.read(min(file.size(), Self.largestFile), at: 0))
        guard self.id == id else { throw StoreError.damaged(.record) }
    }

    package var file: [UInt8] {
        let covered = header + body
        return covered + covered.withUnsafeBytes(Checksum.of).bytes
    }

    package func payload(keys: any ItemKeys) throws -> [UInt8] {
        let cipher = try cipher(keys)
        guard var padded = try? cipher.open(body, nonce: Self.nonce, header: header) else {
            throw StoreError.damaged(.record)
        }
        defer { padded.wipe() }
        let limit = id.isDerivedRecord ? Self.largestPayload : Self.largestListedPayload
        guard let payload = ItemFormat.unpadded(padded), payload.count <= limit else {
            throw StoreError.damaged(.record)
        }
        return payload
    }

    private var header: [UInt8] {
        ByteWriter.build {
            $0.bytes(prefix)
            $0.identifier(id)
            $0.identifier(item)
            $0.integer(epoch)
            $0.bytes(salt)
        }
    }

    private func cipher(_ keys: any ItemKeys) throws -> Cipher {
        let key: RecordKey =
            try id.isDerivedRecord
            ? keys.contentKey(of: item, epoch: epoch).recordKey(salt: salt)
            : keys.listKey(of: item, epoch: epoch).recordKey(salt: salt)
        return Cipher(.aes256GCM, key: key)
    }
}

extension SetEntry {
    package var isOversizeRecord: Bool { id.isRecord && size > SealedRecord.largestFile }
}

extension ItemStore {
    /// The record is not part of the safe until the store commits it.
    package func stage(_ record: SealedRecord) throws -> SetEntry {
        let file = record.file
        try room.take(file.count)
        try stageAnew(record.id).write(file, at: 0)
        return SetEntry(id: record.id, size: file.count)
    }

    package func record(_ id: ItemID, isStaged: Bool = false) throws -> SealedRecord {
        try SealedRecord(id, in: isStaged ? openStaged(id) : open(id))
    }
}
