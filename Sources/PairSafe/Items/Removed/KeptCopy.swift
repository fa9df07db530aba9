import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// The ciphertext of a removed item, from which it can be added again.
struct KeptCopy {
    let read: PartRequest.Read
    let listing: ItemMetadata
    let name: [UInt8]
    let albums: [[UInt8]]
    let quarterTurns: Int

    init(_ id: ItemID, _ reader: ItemReader, arrangedAs edits: ItemEdits = ItemEdits()) {
        read = PartRequest.Read(id: id, epoch: reader.epoch)
        listing = reader.listing
        name = edits.name(of: id) ?? ItemName.tamed(listing.name)
        albums = edits.albums(of: id)
        quarterTurns = edits.quarterTurns(of: id)
    }

    /// What to call removed items of which the log has no name.
    static func unnamed(_ ids: some Sequence<ItemID>) -> [Logbook.Named] {
        ids.map { ($0, Array("item \($0.hex)".utf8)) }
    }
}
