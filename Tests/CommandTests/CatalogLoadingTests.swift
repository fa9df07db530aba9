import PairSafeBase
import PairSafeStore
import PairSafeSystem
import TestSupport
import Testing

@testable import PairSafe

@Suite struct CatalogLoadingTests {
    private func shown(_ state: CatalogState) -> [String] {
        let catalog = Catalog(side: .initiator, state: Monitor(state, on: SystemScheduler()))
        return catalog.items().map { "\($0.id) \(readable($0.name)) \($0.size)" }
    }

    /// IDs repeat within a batch and between batches, some start alike, and names clash.
    @Test(arguments: 1...10) func loadingBatchesIsLikeInsertingEachItem(seed: Int) {
        var (random, loaded, inserted) = (SeededRandom(seed: seed), CatalogState(), CatalogState())
        for round in 0..<8 {
            let batch = (0..<random.number(0...40)).map { size in
                let id = ItemID(high: UInt64(random.number(1...60)), low: UInt64(random.number(1...2)))
                let name = "\(["", "a/", "../b/"][random.number(0...2)])\(random.number(0...20)).jpg"
                let listing = ItemMetadata(
                    name: Array(name.utf8), size: size, modifiedSeconds: 0, modifiedNanoseconds: 0,
                    added: Int64(round), adder: .initiator)
                return (id: id, listing: listing)
            }
            loaded.load(batch)
            for (id, listing) in batch { inserted.insert(id, listing) }
            #expect(shown(loaded) == shown(inserted))
            for (id, _) in batch {
                #expect(loaded.namesakes(of: id).map { $0.id } == inserted.namesakes(of: id).map { $0.id })
            }
            if round == 5 {
                loaded.insert(ItemID(high: 7, low: 1), nil)
                inserted.insert(ItemID(high: 7, low: 1), nil)
            }
        }
        #expect(!shown(loaded).isEmpty)
    }

    @Test func aWipedCatalogLoadsNothing() {
        var state = CatalogState()
        state.wipe()
        let listing = ItemMetadata(
            name: Array("a".utf8), size: 1, modifiedSeconds: 0, modifiedNanoseconds: 0, added: 0, adder: .initiator)
        state.load([(ItemID(high: 1, low: 1), listing)])
        #expect(state.listings.count == 0)
    }
}
