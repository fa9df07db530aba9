/// Why a conversation with the other machine ended. Every one is final for its connection.
package enum ProtocolError: Error, Equatable {
    case notPairSafe
    case otherVersion(UInt16)
    /// The other machine is running a command that does not go with ours, or is this very process.
    case otherIntent
    case brokenCommitment
    case weakKey
    /// The other machine has our own identity key: one home is a copy of the other.
    case sameIdentity
    case malformed
    case outOfTurn
    case oversize
    /// A frame was replayed, reordered, reflected or altered.
    case notAuthentic
    case unknownPartner
    case badProof
    case wrongHalf
    case wrongCode
}
