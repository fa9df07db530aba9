/// Every domain separator. A label `x` is the ASCII text `pairsafe.x.v1`.
package enum Label: String, CaseIterable, Sendable {
    // From the root secret.
    case identityKey = "identity-key"
    case shareKey = "share-key"
    case metadata, folder, ledger, inbox, note, imports, intruder

    // In the key file.
    case chip, bound, grave

    // From a recovery code.
    case recoveryCode = "recovery-code"
    case backup, card

    // From a connection.
    case sas, session, carry, words, safe, claim, move
    case extendedSession = "extended-session"
    case extendedCarry = "extended-carry"

    // From a link between two machines.
    case identity, handover, token, tag
    case extendedIdentity = "extended-identity"
    case linkedCarry = "linked-carry"

    // From the halves and the safe key.
    case holder, drop, receipt, holding, half, kcv, epoch, item, list, index, log, record, opening, earlier
    case dropKEM = "drop-kem"
    case dropMask = "drop-mask"
    case ownShare = "own-share"

    package var bytes: [UInt8] { Array("pairsafe.\(rawValue).v1".utf8) }
}
