import PairSafeCrypto

/// "I hold a half of this safe", in a form that only the holder of the other half can recognise.
package struct Claim: Equatable, Sendable {
    package let mark: Identifier<Claim>
    private let signature: [UInt8]

    package init(session: Session, safe: SafeID, epoch: Epoch, half: Half) {
        mark = Self.mark(session: session, epoch: epoch)
        signature = half.holderKey(of: safe).sign(Self.statement(session, by: session.role, safe: safe))
    }

    init(from reader: inout ByteReader) throws {
        mark = try reader.identifier()
        signature = try reader.bytes(SigningKey.signatureSize)
    }

    func write(to writer: inout ByteWriter) {
        writer.identifier(mark)
        writer.bytes(signature)
    }

    package static func mark(session: Session, epoch: Epoch) -> Identifier<Claim> {
        Identifier(prefixOf: sha256(session.transcript + epoch.tag.bytes + Label.claim.bytes))
    }

    package func isValid(session: Session, safe: SafeID, epoch: Epoch) -> Bool {
        epoch.partner.holder.verifies(signature, of: Self.statement(session, by: session.role.other, safe: safe))
    }

    private static func statement(_ session: Session, by role: Role, safe: SafeID) -> [UInt8] {
        Label.claim.bytes + session.transcript + [role.rawValue] + safe.bytes
    }
}
