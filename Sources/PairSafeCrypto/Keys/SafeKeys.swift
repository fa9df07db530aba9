extension Half {
    package func holderKey(of safe: SafeID) -> SigningKey {
        SigningKey(seed: Key<SigningKey>(deriving: secret, salt: safe.bytes, .holder))
    }

    func dropKey(of safe: SafeID) -> AgreementKey {
        AgreementKey(Key<AgreementKey>(deriving: secret, salt: safe.bytes, .drop))
    }

    package func hybridDropKey(of safe: SafeID) throws(CryptoError) -> DecapsulationKey {
        try DecapsulationKey(
            seed: hkdf(secret, salt: safe.bytes, info: Label.dropKEM.bytes, count: DecapsulationKey.seedSize))
    }

    package func publicKeys(of safe: SafeID) -> HalfPublicKeys {
        HalfPublicKeys(holder: holderKey(of: safe).publicKey, drop: dropKey(of: safe).publicKey)
    }

    package func joined(with other: Half) -> SafeKey { SafeKey(exclusiveOr(other)) }
}

extension SafeKey {
    package var check: [UInt8] { hmac(key: secret, Label.kcv.bytes) }

    package func listsKey(of safe: SafeID) -> ListsKey { ListsKey(deriving: secret, salt: safe.bytes, .list) }
    package func contentKey(of item: ItemID) -> ContentKey { ContentKey(deriving: secret, salt: item.bytes, .item) }

    /// Seals one secret for each earlier epoch, oldest first.
    package func wrapEarlier<Other>(_ keys: [Key<Other>]) -> [[UInt8]] {
        keys.enumerated().map { earlierKey.wrap($1, header: Self.header(epoch: $0)) }
    }

    package func unwrapEarlier<Other>(_ wrapped: [[UInt8]]) throws -> [Key<Other>] {
        try wrapped.enumerated().map { try earlierKey.unwrap($1, header: Self.header(epoch: $0)) }
    }

    private var earlierKey: WrappingKey { WrappingKey(deriving: secret, .earlier) }
    private static func header(epoch: Int) -> [UInt8] { ByteWriter.build { $0.integer(UInt32(epoch)) } }
}

extension ListsKey {
    package var logKey: LogKey { LogKey(deriving: secret, .log) }
    package var indexKey: IndexKey { IndexKey(deriving: secret, .index) }
    package func listKey(of item: ItemID) -> ListKey { ListKey(deriving: secret, salt: item.bytes, .list) }
}

extension ContentKey {
    /// For something made from the item's content. Each record has its own random salt.
    package func recordKey(salt: [UInt8]) -> RecordKey { RecordKey(deriving: secret, salt: salt, .record) }
}

extension ListKey {
    /// For something that shows in lists. Each record has its own random salt.
    package func recordKey(salt: [UInt8]) -> RecordKey { RecordKey(deriving: secret, salt: salt, .record) }
}
