import PairSafeCrypto
import PairSafeSystem

/// Encrypts content into staged items, in flat memory. One serves many items, on one thread.
package final class ItemWriter {
    private static let chunksPerWrite: Int = 4

    private let store: ItemStore
    private let keys: any ItemKeys
    private let plaintext: PlaintextBuffer = PlaintextBuffer(count: chunksPerWrite * ItemFormat.chunkSize)
    private var output: [UInt8] = []

    package init(store: ItemStore, keys: any ItemKeys) {
        self.store = store
        self.keys = keys
    }

    /// `fill` fills its buffer, short only at the end of the content, which must have the size in `listing`.
    /// The item is not part of the safe until the store commits it.
    package func stage(_ listing: Listing, fill: (UnsafeMutableRawBufferPointer) throws -> Int) throws -> Entry {
        guard listing.size <= Limits.itemBytes else { throw StoreError.limit(.itemBytes) }
        let (id, epoch) = try keys.newItem()
        do {
            let file = try store.disk.open(store.stagingPath(of: id), .replace)
            return Entry(id: id, size: try write(listing, id: id, epoch: epoch, to: file, fill: fill))
        } catch {
            store.discardStaged(id)
            throw error
        }
    }

    private func write(
        _ listing: Listing, id: ItemID, epoch: UInt32, to file: any DiskFile,
        fill: (UnsafeMutableRawBufferPointer) throws -> Int
    ) throws -> Int {
        let list = listing.plaintext
        let header = ItemHeader(id: id, epoch: epoch, sealedListSize: list.count + Cipher.tagSize).bytes
        let listCipher = Cipher(.aes256GCM, key: try keys.listKey(of: id, epoch: epoch))
        let cipher = Cipher(.aes256GCM, key: try keys.contentKey(of: id, epoch: epoch))
        let checksum = Checksum()
        let paddedSize = ItemFormat.paddedSize(of: listing.size)
        var (position, written, isFinished) = (0, 0, false)
        output.removeAll(keepingCapacity: true)
        output += header + listCipher.seal(list, nonce: ItemFormat.listNonce, header: header)

        while !isFinished {
            try keys.checkOpen()
            let block = plaintext.prefix(min(plaintext.bytes.count, paddedSize - position))
            let expected = min(max(listing.size - position, 0), block.count)
            // Offering the whole buffer shows a source that has grown.
            guard try position > listing.size || fill(plaintext.bytes) == expected else {
                throw StoreError.sourceChanged
            }
            UnsafeMutableRawBufferPointer(rebasing: block[expected...]).initializeMemory(as: UInt8.self, repeating: 0)
            isFinished = block.count < plaintext.bytes.count
            seal(
                block, firstChunk: position / ItemFormat.chunkSize, isFinal: isFinished, cipher: cipher, header: header)
            output.withUnsafeBytes(checksum.add)
            if isFinished { output += checksum.value }
            try store.room.take(output.count)
            try file.write(output, at: written)
            (position, written) = (position + block.count, written + output.count)
            output.removeAll(keepingCapacity: true)
        }
        return written
    }

    private func seal(
        _ block: UnsafeMutableRawBufferPointer, firstChunk: Int, isFinal: Bool, cipher: Cipher, header: [UInt8]
    ) {
        let chunks = block.count / ItemFormat.chunkSize + (isFinal ? 1 : 0)
        for index in 0..<chunks {
            let chunk = block.dropFirst(index * ItemFormat.chunkSize).prefix(ItemFormat.chunkSize)
            let nonce = ItemFormat.nonce(chunk: firstChunk + index, isLast: isFinal && index == chunks - 1)
            let start = output.count
            output += repeatElement(0, count: chunk.count + Cipher.tagSize)
            output.withUnsafeMutableBytes {
                cipher.seal(.init(rebasing: chunk), nonce: nonce, header: header, into: .init(rebasing: $0[start...]))
            }
        }
    }
}
