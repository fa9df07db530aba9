import PairSafe
import PairSafeBrowsing
import Testing

struct ChangeStreamTests {
    @Test func aFollowerHearsEachKindThatItFollowsOnce() async throws {
        let partners = try await Partners()
        let (anas, bens) = try await partners.open()
        let (items, rules) = (ChangeStream(of: bens, following: [.items]), ChangeStream(of: bens, following: [.rules]))
        for name in ["one", "two"] { try await anas.rename([(anas.items()[0], Array(name.utf8))]) }
        try await anas.sync()
        #expect(items.next(until: .zero) == [.items] && items.isEmpty && rules.isEmpty)
        try await anas.setExport(allowed: false)
        try await anas.sync()
        #expect(rules.next(until: .zero) == [.rules] && items.isEmpty)
        bens.lock()
        #expect(
            [items.next(), items.next(), ChangeStream(of: bens, following: []).next()] == [
                [.locked], [.locked], [.locked],
            ])
    }

    @Test func aBanEndsAMountsPermitForGood() async throws {
        let partners = try await Partners()
        let (anas, bens) = try await partners.open()
        let permit = try await anas.requestMount()
        #expect(permit.isValid)
        for isAllowed in [false, true] { try await bens.setExport(allowed: isAllowed) }
        try await bens.sync()
        #expect(try anas.status().options.allowsExport && !permit.isValid)
    }
}
