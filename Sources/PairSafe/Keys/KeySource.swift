import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Where the keys and IDs of an open safe's items come from. The two kinds of safe differ only here.
protocol KeySource: ItemKeys {
    var epochs: EpochKeys { get }
    /// If so, the partner sees each content key that we get, and nothing may be opened that our person did not ask for.
    var readsAreSeen: Bool { get }
    /// Whether an item's ciphertext may go to the partner before the item is part of the safe.
    var allowsForwarding: Bool { get }

    func connect(to supplier: any PartSupplier)
    /// Makes sure that keys for some of the next `count` new items are here.
    func prepareAdding(_ count: Int, during call: CallContext) throws
    func noteAdded(_ ids: [ItemID])
    /// Throws if the partner has taken an ID that we may yet add under.
    func refuseReserved(_ entries: [SetEntry]) throws
    /// Those whose content keys are still to be fetched.
    func lacking(among ids: ArraySlice<ItemID>) throws -> [ItemID]
    /// `batch` counts these and all that the same command will go on to fetch.
    func fetch(_ reads: [PartRequest.Read], batch: Int, during call: CallContext) throws
    func wipe(because reason: LockReason)
}

extension KeySource {
    func checkOpen() throws { try epochs.checkOpen() }
    func listKey(of id: ItemID, epoch: UInt32) throws -> ListKey { try epochs.keys(of: epoch).lists.listKey(of: id) }
}

func keySource(for safe: KnownSafe, key: SafeKey, half: Half, epoch: Epoch, on connection: Connection) throws
    -> any KeySource
{
    let isStrict = safe.rules.kind == .strict
    let epochs = try EpochKeys(
        safe: safe.id, key: key, half: isStrict ? half : nil, epoch: epoch, connection: connection)
    return isStrict ? StrictKeys(epochs: epochs, session: connection.session) : StandardKeys(epochs: epochs)
}

/// Both machines derive every item's key from the safe's, so there is nothing to ask for.
private struct StandardKeys: KeySource {
    let epochs: EpochKeys
    let readsAreSeen: Bool = false
    let allowsForwarding: Bool = true

    func newItem() throws -> (id: ItemID, epoch: UInt32) { (.random(), try epochs.checkOpen()) }
    func contentKey(of id: ItemID, epoch: UInt32) throws -> ContentKey {
        try epochs.keys(of: epoch).key.contentKey(of: id)
    }
    func connect(to supplier: any PartSupplier) {}
    func prepareAdding(_ count: Int, during call: CallContext) {}
    func noteAdded(_ ids: [ItemID]) {}
    func refuseReserved(_ entries: [SetEntry]) {}
    func lacking(among ids: ArraySlice<ItemID>) -> [ItemID] { [] }
    func fetch(_ reads: [PartRequest.Read], batch: Int, during call: CallContext) {}
    func wipe(because reason: LockReason) { epochs.wipe(because: reason) }
}
