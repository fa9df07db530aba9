import PairSafeCrypto

/// Trades the two halves and joins them. Ours goes only to someone who has shown that they hold the other, or, for
/// fresh halves, who has already committed to theirs. In a strict safe only a part crosses, for the key of the list
/// sections. The kind comes from our own record, whatever the peer sends.
package struct HalfExchange: Dialogue {
    package typealias Outcome = (key: SafeKey, partner: HalfPublicKeys, hybridKey: EncapsulationKey?)

    private enum State {
        case awaitingNewKeys
        case awaitingSignature(Epoch)
        case awaitingDropKey(HalfPublicKeys, check: [UInt8]?)
        case awaitingHalf(HalfPublicKeys, check: [UInt8]?, EncapsulationKey?)
        case over
    }

    package let opening: [Message]
    private let session: Session
    private let safe: SafeID
    private let half: Half
    /// Nil in a standard safe.
    private let part: KeyPart?
    private var state: State

    /// For the halves of `epoch`; or, with nil, for fresh ones that will be epoch `newNumber`.
    package init(session: Session, safe: SafeID, kind: SafeKind, half: Half, epoch: Epoch?, newNumber: UInt32 = 0) {
        part =
            kind == .strict ? half.part(for: .opening, safe: safe, epoch: epoch?.number ?? newNumber, item: .none) : nil
        self.session = session
        self.safe = safe
        self.half = half
        if let epoch {
            let statement = Self.binding(.holding, session, by: session.role, safe: safe)
            opening = [.holding(signature: half.holderKey(of: safe).sign(statement))]
            state = .awaitingSignature(epoch)
        } else {
            opening = [.newKeys(half.publicKeys(of: safe))]
            state = .awaitingNewKeys
        }
    }

    package mutating func receive(_ message: Message) throws -> Turn<Outcome> {
        let before = state
        state = .over
        switch (before, message) {
        case (.awaitingNewKeys, .newKeys(let theirs)):
            // Our own half sent back to us would make the key zero.
            guard theirs.holder != half.holderKey(of: safe).publicKey else { throw ProtocolError.weakKey }
            return try sendHalf(expecting: theirs, check: nil)
        case (.awaitingSignature(let epoch), .holding(let signature)):
            let statement = Self.binding(.holding, session, by: session.role.other, safe: safe)
            guard epoch.partner.holder.verifies(signature, of: statement) else { throw ProtocolError.badProof }
            return try sendHalf(expecting: epoch.partner, check: epoch.check)
        case (.awaitingDropKey(let expected, let check), .dropKey(let key)):
            guard key.isValid else { throw ProtocolError.weakKey }
            state = .awaitingHalf(expected, check: check, key)
            return Turn()
        case (.awaitingHalf(let expected, let check, let hybridKey), _):
            let key = try join(message, expecting: expected)
            if let check, !areEqual(key.check, check) { throw ProtocolError.wrongHalf }
            return Turn(outcome: (key, expected, hybridKey))
        case (.awaitingNewKeys, _), (.awaitingSignature, _), (.awaitingDropKey, _), (.over, _):
            throw ProtocolError.outOfTurn
        }
    }

    private mutating func sendHalf(expecting theirs: HalfPublicKeys, check: [UInt8]?) throws -> Turn<Outcome> {
        let isHybrid = session.protection == .hybrid
        let dropKey: [Message] = isHybrid ? [.dropKey(try half.hybridDropKey(of: safe).publicKey)] : []
        state = isHybrid ? .awaitingDropKey(theirs, check: check) : .awaitingHalf(theirs, check: check, nil)
        let header = Self.binding(.half, session, by: session.role, safe: safe)
        if let part {
            return Turn(replies: dropKey + [.openingPart(wrapped: session.carryKey.wrap(part, header: header))])
        }
        return Turn(replies: dropKey + [.half(wrapped: session.carryKey.wrap(half, header: header))])
    }

    private func join(_ message: Message, expecting expected: HalfPublicKeys) throws(ProtocolError) -> SafeKey {
        let header = Self.binding(.half, session, by: session.role.other, safe: safe)
        if let part, case .openingPart(let wrapped) = message {
            guard let theirs: KeyPart = try? session.carryKey.unwrap(wrapped, header: header),
                !theirs.secret.equals(part.secret)
            else { throw .wrongHalf }
            return part.key(joining: theirs, for: .opening, item: .none)
        }
        guard part == nil, case .half(let wrapped) = message else { throw .outOfTurn }
        guard let theirs: Half = try? session.carryKey.unwrap(wrapped, header: header),
            theirs.publicKeys(of: safe) == expected
        else { throw .wrongHalf }
        return half.joined(with: theirs)
    }

    private static func binding(_ label: Label, _ session: Session, by role: Role, safe: SafeID) -> [UInt8] {
        label.bytes + session.transcript + [role.rawValue] + safe.bytes
    }
}
