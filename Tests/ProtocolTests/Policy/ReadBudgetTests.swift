import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

extension ReadBudget {
    /// The items whose parts are given, or nil if the person must be asked first.
    fileprivate mutating func read(_ wanted: [ItemID], batch: Int? = nil) throws -> [ItemID]? {
        let request = PartRequest.read(wanted.map { PartRequest.Read(id: $0, epoch: 0) }, batch: batch ?? wanted.count)
        let effects = try receive(.wantParts(1, request), given: Holdings(held: ids(1...99), removed: ids(100...102)))
        guard case .giveParts(1, let admission)? = effects.first else {
            #expect(effects == [.send(.parts(1, []))])
            return nil
        }
        charge(admission)
        return admission.reads.compactMap { $0?.id }
    }
}

struct ReadBudgetTests {
    private func budget(of limit: UInt32, granted request: Request) throws -> ReadBudget {
        var consent = Consent(readLimit: limit)
        try consent.grant(request)
        return try #require(consent.reads)
    }

    @Test func everyMessageInEveryState() throws {
        var spent = ReadBudget(limit: 2)
        _ = try spent.read(ids(1...2))
        let states =
            try [ReadBudget(limit: 0), ReadBudget(limit: 2), spent]
            + ConsentTests.requests.map { try budget(of: 2, granted: $0) }
        func isUnderstood(_ message: Message) -> Bool {
            switch message {
            case .readLimit, .wantParts, .oneQuestion: true
            default: false
            }
        }
        try expectOnly(isUnderstood, in: states) { budget, message in
            let before = budget.limit
            let effects = try budget.receive(message, given: Holdings())
            #expect(budget.limit <= before || budget.limit == 9)
            for case .giveParts(_, let admission) in effects { #expect(admission.reads.allSatisfy { $0 == nil }) }
        }
    }

    @Test func eachItemCountsOnceAndAWholeBatchMustFit() throws {
        var budget = ReadBudget(limit: 3)
        #expect(try budget.read(ids(1...1), batch: 4) == nil)
        #expect(try budget.read(ids(1...2) + ids(1...2)) == ids(1...2) + ids(1...2))
        #expect(try budget.read(ids(2...4)) == nil)
        #expect(try budget.read(ids(1...3)) == ids(1...3))
        #expect(try budget.read(ids(4...4)) == nil)
    }

    @Test func aYesToNamedItemsIsNotSpentOnOthers() throws {
        var budget = try budget(of: 0, granted: .read(count: 3, first: ids(1...2)))
        #expect(try budget.read(ids(3...4)) == nil)
        #expect(try budget.read(ids(1...3)) == ids(1...3))
        #expect(try budget.read(ids(4...4)) == nil)
    }

    @Test func aRemovedItemIsGivenOnlyForARevival() throws {
        var budget = try budget(of: 5, granted: .revive(ids(100...100)))
        #expect(try budget.read(ids(100...103)) == ids(100...100))
    }

    @Test func loweringTheLimitVoidsWhatWasGranted() throws {
        for request in [Request.read(count: 3, first: ids(1...1)), .revive(ids(100...100))] {
            var budget = try budget(of: 1, granted: request)
            #expect(try budget.receive(.readLimit(0), given: Holdings()) == [.limitSet(0)])
            #expect(
                try budget.read(ids(1...1)) == nil && budget.read(ids(2...2)) == nil
                    && budget.read(ids(100...100)) == [])
        }
    }

    @Test func theLimitRisesOnlyToWhatWasGranted() throws {
        var budget = try budget(of: 2, granted: .raiseReadLimit(9))
        #expect(
            try [10, 9, 9].map { try budget.receive(.readLimit($0), given: Holdings()) } == [[], [.limitSet(9)], []])
    }

    @Test(arguments: 1...50) func noSeriesOfReadsPassesTheLimit(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let limit = random.number(0...12)
        var (budget, given) = (ReadBudget(limit: UInt32(limit)), Set<ItemID>())
        for _ in 0..<60 {
            let wanted = (0..<random.number(1...4)).map { _ in ItemID(high: UInt64(random.number(85...105)), low: 0) }
            given.formUnion(try budget.read(wanted, batch: random.number(0...5)) ?? [])
        }
        #expect(given.count <= limit && given.isSubset(of: ids(1...99)) && (limit == 0 || !given.isEmpty))
    }
}
