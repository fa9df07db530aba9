import PairSafeCrypto
import PairSafeStore

/// Files that someone without a key can put in a home: well named, with a good checksum, and sealed by nobody.
extension Host {
    func plantTwin(of item: ItemID) throws -> ItemID {
        let id = ItemID(high: item.high, low: ItemID.random().low)
        try plant(StoredFile.item.prefix + id.bytes + [0, 0, 0, 0, 0, 144], as: id)
        return id
    }

    func plantRecord(_ kind: RecordKind, of item: ItemID) throws -> ItemID {
        let id = ItemID(recordOf: item, kind: kind, counter: 9000, by: .responder)
        try plant(StoredFile.record.prefix + id.bytes + item.bytes + [0, 0, 0, 0], as: id)
        return id
    }

    /// Puts a planted file into the set unchecked, as release 1 does.
    func adopt(_ id: ItemID) throws {
        try run { run in
            let store = try run.machine().store
            try StrayFiles(of: store.items(of: store.state.safes[0].id)).adopt([id])
        }
    }

    private func plant(_ header: [UInt8], as id: ItemID) throws {
        let ledger = files(in: "/ledger").filter { !$0.path.contains("/inbox/") }[0].path
        let folder = try drive.place(ledger).folder.entries[id.isRecord ? "records" : "items"]!
        let (node, body) = (Drive.Node(isFolder: false), header + randomBytes(400))
        node.bytes = body + body.withUnsafeBytes(Checksum.of).bytes
        node.durableBytes = node.bytes
        drive.change((folder, id.hex, node))
        drive.flush(folder, path: "")
    }
}
