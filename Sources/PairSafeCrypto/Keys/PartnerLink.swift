/// What one machine keeps so as to know another again.
package struct PartnerLink: Sendable {
    package let identity: PublicKey
    package let handover: HandoverSecret
    /// A link that a newer one is replacing. It is honoured only after the two people compare words.
    package var needsWords: Bool

    package init(identity: PublicKey, handover: HandoverSecret, needsWords: Bool) {
        self.identity = identity
        self.handover = handover
        self.needsWords = needsWords
    }

    package init(own: AgreementKey, partner: PublicKey) throws(CryptoError) {
        guard partner != own.publicKey else { throw .weakPublicKey }
        let handover = HandoverSecret(deriving: try own.agree(with: partner), .handover)
        self.init(identity: partner, handover: handover, needsWords: false)
    }

    package func isSameLink(as other: PartnerLink) -> Bool { handover.secret.equals(other.handover.secret) }

    /// False for a link that came with a move or a restore.
    package func wasMade(by own: AgreementKey) -> Bool {
        (try? PartnerLink(own: own, partner: identity))?.isSameLink(as: self) == true
    }

    /// Shows that `role` is one particular end of this link. `agreed` is of its identity key and the other's fresh key.
    package func proof(agreed: Secret, transcript: [UInt8], role: Role) -> [UInt8] {
        let key = AuthenticationKey(deriving: agreed.followed(by: handover.secret), salt: transcript, .extendedIdentity)
        return hmac(key: key.secret, [role.rawValue])
    }

    /// The classical proof, which shows only that `role` is one of the two machines that made this link.
    package func proof(own: AgreementKey, transcript: [UInt8], role: Role) throws(CryptoError) -> [UInt8] {
        let key = AuthenticationKey(deriving: try own.agree(with: identity), salt: transcript, .identity)
        return hmac(key: key.secret, [role.rawValue])
    }

    /// Shows that `role` is one of those two, or a machine that one of them moved to.
    package func token(transcript: [UInt8], role: Role) -> [UInt8] {
        hmac(key: AuthenticationKey(deriving: handover.secret, salt: transcript, .token).secret, [role.rawValue])
    }

    /// Marks an advertisement for the partner, and means nothing to anyone else.
    package func tag(for instance: InstanceName) -> [UInt8] {
        Array(hmac(key: AuthenticationKey(deriving: handover.secret, .tag).secret, instance.bytes).prefix(8))
    }
}
