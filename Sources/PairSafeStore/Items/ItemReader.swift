import PairSafeCrypto
import PairSafeSystem

/// Reads any part of one item, decrypting only the chunks that hold it. For one thread at a time.
package final class ItemReader {
    package let listing: ItemMetadata
    private let file: any DiskFile
    private let keys: any ItemKeys
    let header: ItemHeader
    /// Made on the first read, so that listing an item needs no content key.
    private var content: (cipher: Cipher, header: [UInt8], buffer: PlaintextBuffer)?
    private var bufferedChunk: Int?

    package init(_ id: ItemID, file: any DiskFile, keys: any ItemKeys) throws {
        self.file = file
        self.keys = keys
        header = try ItemHeader(parsing: file.read(ItemHeader.size, at: 0))
        guard header.id == id else { throw StoreError.damaged(.item) }
        let cipher = Cipher(.aes256GCM, key: try keys.listKey(of: id, epoch: header.epoch))
        let sealed = try file.read(header.sealedListSize, at: ItemHeader.size)
        guard let plaintext = try? cipher.open(sealed[...], nonce: ItemFormat.listNonce, header: header.bytes),
            let listing = try? ItemMetadata(parsing: plaintext)
        else { throw StoreError.damaged(.item) }
        self.listing = listing
    }

    package var epoch: UInt32 { header.epoch }

    /// Lends the content from `offset` to the end of its chunk; empty at the end. Valid until the next call.
    package func content(at offset: Int) throws -> UnsafeRawBufferPointer {
        guard (0..<listing.size).contains(offset) else { return UnsafeRawBufferPointer(start: nil, count: 0) }
        let chunk = try decrypt(chunk: offset / ItemFormat.chunkSize)
        return .init(rebasing: chunk.dropFirst(offset % ItemFormat.chunkSize).prefix(listing.size - offset))
    }

    /// Passes all the content to `take`, in order, each part authenticated first.
    package func stream(to take: (_ part: UnsafeRawBufferPointer, _ offset: Int) throws -> Void) throws {
        for offset in stride(from: 0, to: listing.size, by: ItemFormat.chunkSize) {
            try take(content(at: offset), offset)
        }
    }

    /// Checks the length and every chunk, the padding included.
    package func authenticate(progress: (Int) throws -> Void) throws {
        guard try file.size() == ItemFormat.storedSize(content: listing.size, sealedListSize: header.sealedListSize)
        else {
            throw StoreError.damaged(.item)
        }
        for chunk in 0..<ItemFormat.chunkCount(of: listing.size) { try progress(decrypt(chunk: chunk).count) }
    }

    func recordKey(salt: [UInt8]) throws -> RecordKey {
        try keys.contentKey(of: header.id, epoch: header.epoch).recordKey(salt: salt)
    }

    private func decrypt(chunk: Int) throws -> UnsafeMutableRawBufferPointer {
        try keys.checkOpen()
        let paddedSize = ItemFormat.paddedSize(of: listing.size)
        let content =
            try self.content ?? (
                Cipher(.aes256GCM, key: keys.contentKey(of: header.id, epoch: header.epoch)), header.bytes,
                PlaintextBuffer(count: min(paddedSize, ItemFormat.chunkSize) + Cipher.tagSize)
            )
        self.content = content
        let count = min(paddedSize - chunk * ItemFormat.chunkSize, ItemFormat.chunkSize)
        let (sealed, plaintext) = (content.buffer.prefix(count + Cipher.tagSize), content.buffer.prefix(count))
        if bufferedChunk == chunk { return plaintext }
        bufferedChunk = nil
        let offset = ItemHeader.size + header.sealedListSize + chunk * ItemFormat.sealedChunkSize
        let nonce = ItemFormat.nonce(chunk: chunk, isLast: count < ItemFormat.chunkSize)
        guard try file.read(into: sealed, at: offset) == sealed.count,
            (try? content.cipher.open(.init(sealed), nonce: nonce, header: content.header, into: plaintext)) != nil
        else { throw StoreError.damaged(.item) }
        bufferedChunk = chunk
        return plaintext
    }
}
