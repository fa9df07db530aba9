import PairSafeCrypto

/// A photo of whoever gave wrong secrets. It is sealed without any secret, and wiped on release.
package final class IntruderPhoto: @unchecked Sendable {
    package static let largestPicture: Int = 16 << 20
    static let largestFile: Int = largestPicture + 1024
    private static let boxSize: Int = Key<IntruderPhoto>.size + AgreementKey.boxOverhead
    private static let dateSize: Int = 8

    package let date: Int64
    /// The date, and then the picture.
    private var plaintext: [UInt8]

    package init(_ picture: UnsafeRawBufferPointer, date: Int64) {
        self.date = date
        plaintext = ByteWriter.build { $0.integer(date) }
        plaintext.append(contentsOf: picture)
    }

    package init(parsing file: [UInt8], key: AgreementKey) throws(StoreError) {
        (date, plaintext) = try StoredFile.intruder.parse(file) { reader in
            let ownKey = Key<IntruderPhoto>(try key.unbox(reader.bytes(Self.boxSize)))
            let plaintext = try ownKey.open(reader.rest(), header: StoredFile.prefix(of: file))
            let date: Int64 = try ByteReader.parse(plaintext.prefix(Self.dateSize)) { try $0.integer() }
            return (date, plaintext)
        }
    }

    deinit { plaintext.wipe() }

    package func withPicture<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
        try plaintext.withUnsafeBytes { try body(.init(rebasing: $0[Self.dateSize...])) }
    }

    package func file(sealedTo key: PublicKey) throws -> [UInt8] {
        let (ownKey, prefix) = (Key<IntruderPhoto>.random(), StoredFile.intruder.prefix)
        return prefix + (try key.box(ownKey.secret)) + ownKey.seal(plaintext, header: prefix)
    }
}

extension RootSecret {
    /// Its public key is stored, which that of the share key never is. A duress slot's note key does not lead to it.
    package var intruderKey: AgreementKey { AgreementKey(Key<AgreementKey>(deriving: secret, .intruder)) }
}
