extension RootSecret {
    package var identityKey: AgreementKey { AgreementKey(Key<AgreementKey>(deriving: secret, .identityKey)) }
    package var shareKey: AgreementKey { AgreementKey(Key<AgreementKey>(deriving: secret, .shareKey)) }
    package var metadataKey: MetadataKey { MetadataKey(deriving: secret, .metadata) }

    /// The name of the folder that holds this root's files.
    package var folderName: String {
        hkdf(secret, salt: [], info: Label.folder.bytes, count: 16).withBytes { Array($0).hex }
    }
}

extension MetadataKey {
    package func ledgerKey(of safe: SafeID) -> LedgerKey { LedgerKey(deriving: secret, salt: safe.bytes, .ledger) }
    package func inboxKey(of safe: SafeID) -> LedgerKey { LedgerKey(deriving: secret, salt: safe.bytes, .inbox) }
}
