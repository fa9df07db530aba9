import PairSafeCrypto
import PairSafeSystem

/// Small pictures that each machine makes for itself. They can be made again, so they are neither flushed nor synced,
/// and one that does not authenticate counts as absent.
extension ItemStore {
    private static let largestThumbnail: Int = 256 << 10
    private static let thumbnailKind: UInt8 = 1
    private static let saltSize: Int = 16
    private static let nonce: [UInt8] = [UInt8](repeating: 0, count: Cipher.nonceSize)

    package func thumbnail(of item: ItemReader) throws -> [UInt8]? {
        guard let file = try disk.openIfPresent(thumbnailPath(of: item.header.id)) else { return nil }
        let bytes = try file.read(min(file.size(), 2 * Self.largestThumbnail), at: 0)
        let start = Self.header(of: item, salt: [])
        guard bytes.starts(with: start) else { return nil }
        let header = Array(bytes.prefix(start.count + Self.saltSize))
        let cipher = Cipher(.aes256GCM, key: try item.recordKey(salt: Array(header.dropFirst(start.count))))
        guard var padded = try? cipher.open(bytes.dropFirst(header.count), nonce: Self.nonce, header: header) else {
            return nil
        }
        defer { padded.wipe() }
        return ItemFormat.unpadded(padded)
    }

    package func storeThumbnail(_ thumbnail: [UInt8], of item: ItemReader) throws {
        precondition(thumbnail.count <= Self.largestThumbnail)
        let salt = randomBytes(Self.saltSize)
        let (header, path) = (Self.header(of: item, salt: salt), thumbnailPath(of: item.header.id))
        var padded = ItemFormat.padded(thumbnail)
        defer { padded.wipe() }
        let sealed = Cipher(.aes256GCM, key: try item.recordKey(salt: salt)).seal(
            padded, nonce: Self.nonce, header: header)
        try room.take(sealed.count)
        try disk.open(path, .replace).write(header + sealed, at: 0)
        if look({ $0.standing(of: item.header.id) }) == .removed { try disk.removeIfPresent(path) }
    }

    private static func header(of item: ItemReader, salt: [UInt8]) -> [UInt8] {
        StoredFile.thumbnail.prefix + item.header.id.bytes + [thumbnailKind] + salt
    }
}
