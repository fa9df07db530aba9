import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct ComparisonTests {
    private func entries(_ count: Int, seed: Int) -> [SetEntry] {
        var random = SeededRandom(seed: seed)
        return (0..<count).map { _ in SetEntry(id: random.id(), size: random.number(1...1 << 30)) }
    }

    /// What the asker learns that it did not have, and the bytes that crossed in both directions.
    private func compare(own: [SetEntry], theirs: [SetEntry]) throws -> (news: [SetEntry], bytes: Int) {
        let (ours, answerer) = (Inventory(own), Inventory(theirs))
        var comparison = Comparison()
        var (questions, learned, bytes) = ([comparison.start(own: Fingerprint(of: own))], [SetEntry](), 0)
        while let question = questions.first, case .compare(let prefix, let fingerprint) = questions.removeFirst() {
            let answer = Message.difference(answerer.answer(prefix, theirs: fingerprint))
            guard case .difference(let difference) = try Message(parsing: answer.bytes[...]) else { break }
            let turn = try comparison.receive(difference) { ours }
            bytes += question.encoded.count + answer.encoded.count
            learned += turn.learned
            questions += turn.questions
        }
        #expect(comparison.isFinished)
        let known = Dictionary(uniqueKeysWithValues: own.map { ($0.id, $0) })
        return (learned.filter { known[$0.id] != $0 }.sorted { $0.id < $1.id }, bytes)
    }

    @Test func equalSetsCostOneQuestion() throws {
        let set = entries(5000, seed: 1)
        let result = try compare(own: set, theirs: set.reversed())
        #expect(result.news.isEmpty)
        #expect(result.bytes == 34 + 8)
    }

    @Test(arguments: [1000, 16000], [1, 10, 100])
    func theCostFollowsTheDifferenceAndNotTheSet(shared: Int, different: Int) throws {
        let (common, extra) = (entries(shared, seed: 2), entries(different, seed: 3))
        let result = try compare(own: common, theirs: common + extra)
        #expect(result.news == extra.sorted { $0.id < $1.id })
        #expect(result.bytes <= 2000 * different)
    }

    @Test func anEmptyMachineLearnsEverythingForLittleMoreThanTheList() throws {
        let set = entries(10000, seed: 4)
        let result = try compare(own: [], theirs: set)
        #expect(result.news == set.sorted { $0.id < $1.id })
        #expect(result.bytes < 25 * set.count)
    }

    @Test func aRemovalDiffersFromTheItemThatItRemoves() throws {
        let set = entries(1000, seed: 5)
        let removal = SetEntry(removing: set[0].id)
        #expect(try compare(own: set, theirs: [removal] + set.dropFirst()).news == [removal])
    }

    @Test(arguments: [0, UInt64.max]) func idsThatShareEveryDigitAreStillFound(high: UInt64) throws {
        let set = (0..<100).map { SetEntry(id: ItemID(high: high, low: $0), size: 1) }
        #expect(try compare(own: Array(set.dropFirst()), theirs: set).news == [set[0]])
    }

    @Test func endlessBranchesNeverRaiseTheQuestionsOutstanding() throws {
        let branches = Difference.branches(Array(repeating: Fingerprint(of: entries(1, seed: 6)), count: 16))
        var (comparison, outstanding) = (Comparison(), 1)
        _ = comparison.start(own: Fingerprint())
        for _ in 0..<2000 {
            outstanding += try comparison.receive(branches) { Inventory([]) }.questions.count - 1
            try #require(outstanding <= 32)
        }
    }

    @Test func anAnswerToNoQuestionIsRefused() {
        var comparison = Comparison()
        #expect(throws: ProtocolError.outOfTurn) { try comparison.receive(.entries([])) { Inventory([]) } }
    }
}
