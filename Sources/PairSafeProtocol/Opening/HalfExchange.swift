import PairSafeCrypto

/// Trades the two halves and joins them. Ours goes only to someone who has shown that they hold the other, or, for
/// fresh halves, who has already committed to theirs.
package struct HalfExchange: Dialogue {
    package typealias Outcome = (key: SafeKey, partner: HalfPublicKeys)

    private enum State {
        case awaitingNewKeys
        case awaitingSignature(Epoch)
        case awaitingHalf(HalfPublicKeys, check: [UInt8]?)
        case over
    }

    package let opening: [Message]
    private let session: Session
    private let safe: SafeID
    private let half: Half
    private var state: State

    /// For the halves of `epoch`; nil for fresh ones.
    package init(session: Session, safe: SafeID, half: Half, epoch: Epoch?) {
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
            return sendHalf(expecting: theirs, check: nil)
        case (.awaitingSignature(let epoch), .holding(let signature)):
            let statement = Self.binding(.holding, session, by: session.role.other, safe: safe)
            guard epoch.partner.holder.verifies(signature, of: statement) else { throw ProtocolError.badProof }
            return sendHalf(expecting: epoch.partner, check: epoch.check)
        case (.awaitingHalf(let expected, let check), .half(let wrapped)):
            let header = Self.binding(.half, session, by: session.role.other, safe: safe)
            guard let theirs: Half = try? session.carryKey.unwrap(wrapped, header: header),
                theirs.publicKeys(of: safe) == expected
            else { throw ProtocolError.wrongHalf }
            let key = half.joined(with: theirs)
            if let check, !areEqual(key.check, check) { throw ProtocolError.wrongHalf }
            return Turn(outcome: (key, expected))
        case (.awaitingNewKeys, _), (.awaitingSignature, _), (.awaitingHalf, _), (.over, _):
            throw ProtocolError.outOfTurn
        }
    }

    private mutating func sendHalf(expecting theirs: HalfPublicKeys, check: [UInt8]?) -> Turn<Outcome> {
        state = .awaitingHalf(theirs, check: check)
        let header = Self.binding(.half, session, by: session.role, safe: safe)
        return Turn(replies: [.half(wrapped: session.carryKey.wrap(half, header: header))])
    }

    private static func binding(_ label: Label, _ session: Session, by role: Role, safe: SafeID) -> [UInt8] {
        label.bytes + session.transcript + [role.rawValue] + safe.bytes
    }
}
