import PairSafeCrypto

/// What this machine's own disk says of the things that a message asks for. The partner's word plays no part.
package struct Holdings: Sendable {
    package var held: Set<ItemID> = []
    package var removed: Set<ItemID> = []
    package var isInboxEmpty: Bool = true

    package init() {}

    /// The IDs to look up for this message.
    package static func ids(in message: Message) -> [ItemID] {
        switch message {
        case .request(_, .revive(let ids)): ids
        case .wantParts(_, .read(let reads, _)): reads.map(\.id)
        default: []
        }
    }
}
