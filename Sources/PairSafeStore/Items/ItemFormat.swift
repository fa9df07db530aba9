import PairSafeCrypto

/// The sizes and nonces of a stored item: header, sealed list section, sealed chunks, checksum.
package enum ItemFormat {
    package static let chunkSize: Int = 64 << 10
    package static let sealedChunkSize: Int = chunkSize + Cipher.tagSize
    private static let smallestContent: Int = 256

    /// Padmé: the size keeps only its leading bits, which costs at most 6.25 % and hides the exact length.
    package static func paddedSize(of size: Int) -> Int {
        guard size > smallestContent else { return smallestContent }
        let exponent = Int.bitWidth - 1 - size.leadingZeroBitCount
        let mask = (1 << (exponent - (Int.bitWidth - exponent.leadingZeroBitCount))) - 1
        return (size + mask) & ~mask
    }

    /// A small payload behind its size, padded like content.
    static func padded(_ payload: [UInt8]) -> [UInt8] {
        var padded = [UInt8](repeating: 0, count: paddedSize(of: 8 + payload.count))
        padded.replaceSubrange(0..<8, with: ByteWriter.build { $0.size(payload.count) })
        padded.replaceSubrange(8..<(8 + payload.count), with: payload)
        return padded
    }

    static func unpadded(_ padded: [UInt8]) -> [UInt8]? {
        try? ByteReader.parse(padded[...]) { reader in
            defer { _ = reader.rest() }
            return try reader.bytes(reader.size())
        }
    }

    /// The last chunk is always short, perhaps empty, so a writer knows it without reading ahead.
    package static func chunkCount(of size: Int) -> Int { paddedSize(of: size) / chunkSize + 1 }

    package static func storedSize(content size: Int, sealedListSize: Int) -> Int {
        ItemHeader.size + sealedListSize + paddedSize(of: size) + chunkCount(of: size) * Cipher.tagSize + Checksum.size
    }

    static let listNonce: [UInt8] = [UInt8](repeating: 0, count: Cipher.nonceSize)

    static func nonce(chunk: Int, isLast: Bool) -> [UInt8] {
        [0, 0, 0] + ByteWriter.build { $0.size(chunk) } + [isLast ? 1 : 0]
    }
}

/// The unsealed start of an item. Every sealed part authenticates it.
package struct ItemHeader: Equatable, Sendable {
    package static let size: Int = StoredFile.prefixSize + 16 + 4 + 2

    package let id: ItemID
    package let epoch: UInt32
    package let sealedListSize: Int
    private var prefix: [UInt8] = StoredFile.item.prefix

    init(id: ItemID, epoch: UInt32, sealedListSize: Int) {
        self.id = id
        self.epoch = epoch
        self.sealedListSize = sealedListSize
    }

    package init(parsing bytes: [UInt8]) throws(StoreError) {
        self = try StoredFile.item.parse(bytes) {
            ItemHeader(
                id: try $0.identifier(), epoch: try $0.integer(), sealedListSize: Int(try $0.integer(UInt16.self)))
        }
        prefix = StoredFile.prefix(of: bytes)
    }

    var bytes: [UInt8] {
        ByteWriter.build {
            $0.bytes(prefix)
            $0.identifier(id)
            $0.integer(epoch)
            $0.integer(UInt16(sealedListSize))
        }
    }
}

/// The keys of an open safe, as items need them. Every call fails once the safe has locked.
package protocol ItemKeys: Sendable {
    func checkOpen() throws
    /// An ID serves one encryption.
    func newItem() throws -> (id: ItemID, epoch: UInt32)
    func listKey(of id: ItemID, epoch: UInt32) throws -> ListKey
    func contentKey(of id: ItemID, epoch: UInt32) throws -> ContentKey
}
