import PairSafeCrypto
import PairSafeSystem

/// Encrypts content into staged items, in flat memory. One serves many items, on one thread.
package final class ItemWriter {
    package typealias Fill = (UnsafeMutableRawBufferPointer) throws -> Int

    /// Stored bytes that have just been written.
    package struct Part {
        package let entry: SetEntry
        package let offset: Int
        package let bytes: ArraySlice<UInt8>
    }

    private static let chunksPerWrite: Int = 8

    private let store: ItemStore
    private let keys: any ItemKeys
    /// What goes between the last chunk and the checksum: nothing, but in a drop.
    private let trailer: [UInt8]
    private let plaintext: PlaintextBuffer = PlaintextBuffer(count: chunksPerWrite * ItemFormat.chunkSize)
    /// Has room for a head, one write's chunks and the checksum. `filled` bytes of it are in use.
    private var output: [UInt8] = [UInt8](repeating: 0, count: (chunksPerWrite + 1) * ItemFormat.sealedChunkSize)
    private var filled: Int = 0

    package init(store: ItemStore, keys: any ItemKeys, trailer: [UInt8] = []) {
        self.trailer = trailer
        self.store = store
        self.keys = keys
    }

    package func discard(_ id: ItemID) { store.discardStaged(id) }

    /// `fill` fills its buffer, short only at the end of the content, which must have the size in `listing`.
    /// The item is not part of the safe until the store commits it.
    package func stage(_ listing: ItemMetadata, fill: Fill, written: (Part) -> Void = { _ in }) throws -> SetEntry {
        guard listing.size <= Limits.itemBytes else { throw StoreError.limit(.itemBytes) }
        return try staging(listing) { item in
            let size = ItemFormat.storedSize(content: listing.size, sealedListSize: item.header.sealedListSize)
            let entry = SetEntry(id: item.header.id, size: size + trailer.count)
            let filler = item.file.filler(from: 0, size: entry.size)
            let stored = try writeContent(of: item, after: item.head(listing), size: listing.size, fill: fill) {
                try store.room.take($1.count, after: filler.unwritten)
                try $1.withUnsafeBytes { try filler.append($0) }
                written(Part(entry: entry, offset: $0, bytes: $1))
            }.stored
            try filler.finish()
            return stored
        }
    }

    /// For content whose size shows only at its end. The size is put into `listing`.
    package func stage(stream listing: inout ItemMetadata, fill: Fill) throws -> SetEntry {
        try staging(listing) { item in
            let gap = [UInt8](repeating: 0, count: ItemHeader.size + item.header.sealedListSize)
            let (size, stored) = try writeContent(of: item, after: gap, size: nil, fill: fill) { offset, bytes in
                try store.room.take(bytes.count)
                try bytes.withUnsafeBytes { try item.file.write($0, at: offset) }
            }
            listing.size = size
            try item.file.write(item.head(listing), at: 0)
            var check = ChecksumCheck(SetEntry(id: item.header.id, size: stored))
            try check.add(item.file, upTo: stored) { _ in try keys.checkOpen() }
            try item.file.write(check.expected, at: stored - Checksum.size)
            return stored
        }
    }

    private struct Staged {
        let header: ItemHeader
        let listKey: ListKey
        let file: any DiskFile

        /// To be called once: the list key has one nonce.
        func head(_ listing: ItemMetadata) -> [UInt8] {
            let cipher = Cipher(.aes256GCM, key: listKey)
            return header.bytes + cipher.seal(listing.plaintext, nonce: ItemFormat.listNonce, header: header.bytes)
        }
    }

    private func staging(_ listing: ItemMetadata, write: (Staged) throws -> Int) throws -> SetEntry {
        let (id, epoch) = try keys.newItem()
        let header = ItemHeader(id: id, epoch: epoch, sealedListSize: listing.plaintext.count + Cipher.tagSize)
        do {
            let file = try store.stageAnew(id)
            let item = Staged(header: header, listKey: try keys.listKey(of: id, epoch: epoch), file: file)
            return SetEntry(id: id, size: try write(item))
        } catch {
            store.discardStaged(id)
            throw error
        }
    }

    private func writeContent(
        of item: Staged, after head: [UInt8], size stated: Int?, fill: Fill,
        write: (Int, ArraySlice<UInt8>) throws -> Void
    ) throws -> (size: Int, stored: Int) {
        let header = item.header.bytes
        let cipher = Cipher(.aes256GCM, key: try keys.contentKey(of: item.header.id, epoch: item.header.epoch))
        let checksum = Checksum()
        let capacity = plaintext.bytes.count
        var (position, written) = (0, 0)
        var size: Int?
        filled = 0
        append(head)

        while true {
            try keys.checkOpen()
            let count = size == nil ? try fill(plaintext.bytes) : 0
            if size == nil {
                if let stated, count != min(stated - position, capacity) { throw StoreError.sourceChanged }
                guard position + count <= Limits.itemBytes else { throw StoreError.limit(.itemBytes) }
                if count < capacity { size = position + count }
            }
            let block = plaintext.prefix(
                size.map { min(ItemFormat.paddedSize(of: $0) - position, capacity) } ?? capacity)
            UnsafeMutableRawBufferPointer(rebasing: block[count...]).initializeMemory(as: UInt8.self, repeating: 0)
            let isFinal = block.count < capacity
            seal(block, firstChunk: position / ItemFormat.chunkSize, isFinal: isFinal, cipher: cipher, header: header)
            if isFinal { append(trailer) }
            output[..<filled].withUnsafeBytes(checksum.add)
            if isFinal { append(checksum.value) }
            try write(written, output[..<filled])
            (position, written) = (position + block.count, written + filled)
            filled = 0
            if isFinal, let size { return (size, written) }
        }
    }

    private func append(_ bytes: [UInt8]) {
        output.replaceSubrange(filled..<(filled + bytes.count), with: bytes)
        filled += bytes.count
    }

    private func seal(
        _ block: UnsafeMutableRawBufferPointer, firstChunk: Int, isFinal: Bool, cipher: Cipher, header: [UInt8]
    ) {
        let chunks = block.count / ItemFormat.chunkSize + (isFinal ? 1 : 0)
        for index in 0..<chunks {
            let chunk = block.dropFirst(index * ItemFormat.chunkSize).prefix(ItemFormat.chunkSize)
            let nonce = ItemFormat.nonce(chunk: firstChunk + index, isLast: isFinal && index == chunks - 1)
            let place = filled..<(filled + chunk.count + Cipher.tagSize)
            filled = place.upperBound
            output.withUnsafeMutableBytes {
                cipher.seal(.init(rebasing: chunk), nonce: nonce, header: header, into: .init(rebasing: $0[place]))
            }
        }
    }
}
