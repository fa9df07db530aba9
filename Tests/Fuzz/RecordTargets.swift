import PairSafeCrypto
import PairSafeStore

/// Records, which the partner writes.
extension Target {
    static func sealedRecord() throws -> Target {
        let (item, keys): (ItemID, FixedItemKeys) = (fixedID(1), FixedItemKeys())
        let id = ItemID(recordOf: item.high, kind: .name, rank: 1)
        let file = try SealedRecord(filler(20), id: id, item: item, epoch: 0, keys: keys).file
        let header = Array(file.prefix(StoredFile.prefixSize + 16 + 16 + 4 + 16))
        let cipher = Cipher(.aes256GCM, key: keys.listKey(of: item, epoch: 0).recordKey(salt: header.suffix(16)))
        let (nonce, checksum) = ([UInt8](repeating: 0, count: Cipher.nonceSize), Array(file.suffix(Checksum.size)))
        let plaintext = try cipher.open(file[header.count...].dropLast(checksum.count), nonce: nonce, header: header)
        return Target(name: "record", seeds: [Sealing.raw + file, Sealing.sealed + plaintext]) { input in
            let bytes = Sealing.apply(to: input) { header + cipher.seal($0, nonce: nonce, header: header) + checksum }
            let payload = try SealedRecord(parsing: bytes).payload(keys: keys)
            check(payload.count <= SealedRecord.largestListedPayload, "a list keeps only small payloads")
        }
    }

    static func filings() throws -> Target {
        let filed = AlbumFilings().filing(into: [65], outOf: nil, with: AlbumFilings()) ?? AlbumFilings()
        let undone = AlbumFilings().filing(into: [66], outOf: [65], with: filed) ?? AlbumFilings()
        return Target(name: "filings", seeds: [filed.payload, undone.payload]) { input in
            let theirs = try AlbumFilings(parsing: input)
            check(theirs.payload == input, "what was read can be written")
            guard let own = filed.filing(into: nil, outOf: [66], with: theirs) else { throw Refused() }
            check(!own.albums(with: theirs).contains([66]), "any filing can be undone")
            check((try? AlbumFilings(parsing: own.payload)) == own, "our answer can be read")
        }
    }
}
