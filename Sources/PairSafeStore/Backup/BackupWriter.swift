import PairSafeCrypto
import PairSafeSystem

/// Writes a backup in one pass and in flat memory, so that it can go to a pipe.
package final class BackupWriter {
    private let chunks: ChunkWriter
    private let version: UInt16

    package init(
        _ manifest: BackupManifest, key: RecoveryKey, output: @escaping (UnsafeRawBufferPointer) throws -> Void
    ) throws {
        let header = BackupHeader(for: key, version: manifest.version)
        let keys = try header.keys(under: key)
        try header.bytes.withUnsafeBytes(output)
        version = header.version
        chunks = ChunkWriter(keys: keys, output: output)
        for (type, body) in manifest.parts(key: keys.carry) { try write(type, body) }
    }

    /// What so many items, of so many stored bytes in all, add to a backup.
    package static func size(ofItems count: Int, bytes: Int) -> Int {
        // A type, a length, and the IDs of the safe and the item.
        let plain = bytes + count * (1 + 8 + 16 + 16)
        return plain + plain / ItemFormat.chunkSize * Cipher.tagSize
    }

    /// The import memory goes with them, where the backup's version allows.
    package func writeRemovalsAndLog(of safe: SafeID, from items: ItemStore) throws {
        for ids in items.look({ $0.ids(.removed) }).pieces(of: SetEntry.mostPerMessage) {
            try write(.removals, safe.bytes + ids.flatMap(\.bytes))
        }
        try items.readSealedLog(pieceSize: { ItemFormat.chunkSize }, take: { try write(.log, safe.bytes + $0) })
        if version >= 3 { try ImportsFile(of: items).forEachParcel { try write(.imports, safe.bytes + $0) } }
    }

    /// Returns false if the item is missing or fails its checksum. What can be read of it is written all the same.
    package func write(
        _ id: ItemID, of safe: SafeID, from items: ItemStore, isDrop: Bool = false, progress: (Int) throws -> Void
    ) throws
        -> Bool
    {
        let file: any DiskFile
        do { file = try items.open(id) } catch StoreError.damaged { return false }
        let size = min(try file.size(), ByteReader.largestSize - 32)
        guard size > 0 else { return false }
        try write(isDrop ? .drop : .item, safe.bytes + id.bytes, followedBy: size)
        var check = ChecksumCheck(SetEntry(id: id, size: size))
        while check.position < size {
            let count = min(size - check.position, 4 * ItemFormat.chunkSize)
            var bytes = try BlockFile(file: file).read(count, at: check.position)
            // The length has been promised, even if the file shrinks meanwhile.
            bytes += repeatElement(0, count: count - bytes.count)
            bytes.withUnsafeBytes { check.add($0) }
            try chunks.write(bytes)
            try progress(count)
        }
        return check.isWhole
    }

    package func finish() throws { try chunks.finish() }

    private func write(_ type: BackupPartType, _ body: [UInt8], followedBy more: Int = 0) throws {
        try chunks.write([type.rawValue] + ByteWriter.build { $0.size(body.count + more) } + body)
    }
}
