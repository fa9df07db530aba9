import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct PlanTests {
    let first = SafeID(high: 1, low: 0)
    let second = SafeID(high: 2, low: 0)
    let rules = SafeRules(allowsExport: true, alwaysComparesWords: false)

    private func agenda(_ purpose: Agenda.Purpose, _ safes: [SafeID], isLeaving: Bool = false) -> Agenda {
        let safes = safes.map { Agenda.Safe(id: $0, epochs: [], openings: 0, confirmedOpenings: 0, allowsExport: true) }
        return Agenda(purpose: purpose, safes: safes, destroyed: [], isLeaving: isLeaving)
    }

    private func plan(_ own: Agenda.Purpose, _ theirs: Agenda.Purpose, sharing shared: [SafeID] = []) -> Plan {
        Plan(own: agenda(own, [second, first]), theirs: agenda(theirs, shared))
    }

    private func create(_ name: String, unfinished: SafeID? = nil) -> Agenda.Purpose {
        .create(name: name, rules: rules, unfinished: unfinished)
    }

    @Test(arguments: 0..<10) func bothMachinesReachTheSamePlan(seed: Int) {
        var random = SeededRandom(seed: seed)
        for _ in 0..<500 {
            let own = random.agenda(among: [first, second], names: ["a", "b"])
            let theirs = random.agenda(among: [first, second], names: ["a", "b"])
            #expect(Plan(own: own, theirs: theirs) == Plan(own: theirs, theirs: own))
        }
    }

    @Test func openingTakesWhatIsSharedAndWanted() {
        #expect(plan(.open(nil), .open(nil)) == .nothingShared)
        #expect(plan(.open(nil), .open(nil), sharing: [second]) == .open(second))
        #expect(plan(.open(nil), .open(nil), sharing: [second, first]) == .choose(among: [first, second]))
        #expect(plan(.open(second), .open(nil), sharing: [second, first]) == .open(second))
        #expect(plan(.open(first), .open(second), sharing: [second, first]) == .disagreement)
        #expect(plan(.open(first), .open(nil), sharing: [second]) == .unshared(first))
    }

    @Test func creatingNeedsTheSameNameAndRulesOrAQuestion() {
        let stricter = SafeRules(allowsExport: false, alwaysComparesWords: false)
        #expect(
            plan(create("caf\u{e9}"), create("cafe\u{301}")) == .create(name: "caf\u{e9}", rules: rules, isAgreed: true)
        )
        #expect(plan(create("a"), .open(nil)) == .create(name: "a", rules: rules, isAgreed: false))
        #expect(plan(create("a"), create("b")) == .disagreement)
        #expect(plan(create("a"), .create(name: "a", rules: stricter, unfinished: nil)) == .disagreement)
        let strict = SafeRules(kind: .strict, allowsExport: true, alwaysComparesWords: false)
        #expect(plan(create("a"), .create(name: "a", rules: strict, unfinished: nil)) == .disagreement)
        #expect(plan(create("a"), .open(first), sharing: [first]) == .disagreement)
    }

    @Test func anInterruptedCreateIsFinishedOnlyIfBothKeptAHalf() {
        let again = create("a", unfinished: first)
        #expect(plan(again, again, sharing: [first]) == .open(first))
        #expect(plan(again, create("a")) == .create(name: "a", rules: rules, isAgreed: true))
    }

    @Test func aSyncOrALeaverOpensNothing() {
        #expect(plan(.open(first), .sync, sharing: [first]) == .trade)
        let leaver = agenda(.open(first), [first], isLeaving: true)
        #expect(Plan(own: agenda(.open(first), [first]), theirs: leaver) == .nothingShared)
    }
}
