import PairSafe

/// The items whose text is still to be read, shared out so that two machines at work do not read the same ones.
struct Backlog {
    /// Going by the name, which is good enough to decide an order.
    enum Effort {
        case slight, document, picture

        init(of item: Item) {
            let type = ItemType(ofName: item.name)
            self = type == .document ? .document : type == .picture ? .picture : .slight
        }
    }

    /// The last of the partner's items are left to their machine, unless it has read none for this long.
    static let patience: Duration = .seconds(15)
    private static let leftToPartner: Int = 16

    private var queues: [Effort: ArraySlice<Item>]
    private var partnerLastRead: Duration

    init(_ items: [Item], at now: Duration) {
        queues = Dictionary(grouping: Self.inOrderOfWork(items), by: Effort.init).mapValues { $0[...] }
        partnerLastRead = now
    }

    var isEmpty: Bool { queues.values.allSatisfy(\.isEmpty) }

    /// Our own items, then the partner's from the far end, so that the two machines meet only once.
    static func inOrderOfWork(_ items: [Item]) -> [Item] {
        items.filter(\.isMine).sorted { $0.id < $1.id } + items.filter { !$0.isMine }.sorted { $0.id > $1.id }
    }

    /// Nil if there is nothing for this machine to do now.
    mutating func next(_ effort: Effort, at now: Duration, isUnread: (Item) -> Bool) -> Item? {
        var rest = queues.removeValue(forKey: effort) ?? []
        defer { queues[effort] = rest }
        while let last = rest.last, !isUnread(last) {
            rest.removeLast()
            partnerLastRead = now
        }
        rest = rest.drop { !isUnread($0) }
        let isLeftToPartner = rest.first?.isMine == false && rest.count <= Self.leftToPartner
        return isLeftToPartner && now < partnerLastRead + Self.patience ? nil : rest.popFirst()
    }
}
