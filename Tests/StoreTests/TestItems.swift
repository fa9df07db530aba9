import PairSafeCrypto
import PairSafeStore
import PairSafeSystem
import Synchronization
import TestSupport

final class TestKeys: ItemKeys {
    struct Locked: Error {}

    let isLocked = Mutex(false)
    private let halves: Halves
    private let fixedID: ItemID?

    init(_ halves: Halves, fixedID: ItemID? = nil) {
        self.halves = halves
        self.fixedID = fixedID
    }

    func checkOpen() throws { if isLocked.withLock({ $0 }) { throw Locked() } }
    func newItem() throws -> (id: ItemID, epoch: UInt32) { (fixedID ?? .random(), 0) }
    func listKey(of id: ItemID, epoch: UInt32) throws -> ListKey {
        halves.key.listsKey(of: halves.safe).listKey(of: id)
    }
    func contentKey(of id: ItemID, epoch: UInt32) throws -> ContentKey { halves.key.contentKey(of: id) }
}

extension ItemMetadata {
    init(size: Int) {
        self.init(
            name: Array("Rome/IMG_0412.jpg".utf8), size: size, modifiedSeconds: -1, modifiedNanoseconds: 999_999_999,
            added: 1, adder: .responder)
    }
}

extension ItemWriter {
    func stage(_ content: [UInt8], as listing: ItemMetadata? = nil) throws -> SetEntry {
        try stage(listing ?? ItemMetadata(size: content.count), fill: Self.source(of: content))
    }

    func stage(streaming content: [UInt8]) throws -> SetEntry {
        var listing = ItemMetadata(size: 0)
        return try stage(stream: &listing, fill: Self.source(of: content))
    }

    private static func source(of content: [UInt8]) -> Fill {
        var rest = content[...]
        return { buffer in
            let part = rest.prefix(buffer.count)
            part.withUnsafeBytes { buffer.copyMemory(from: $0) }
            rest = rest.dropFirst(part.count)
            return part.count
        }
    }
}

extension ItemReader {
    func allContent() throws -> [UInt8] {
        var content: [UInt8] = []
        try stream { part, _ in content += part }
        return content
    }
}

extension TestMachine {
    func add(_ content: [UInt8], to items: ItemStore) throws -> SetEntry {
        try items.commit([ItemWriter(store: items, keys: TestKeys(halves)).stage(content)])[0]
    }
}
