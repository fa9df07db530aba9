import PairSafeBase
import PairSafeStore
import Testing

@testable import PairSafe

@Suite struct LogSurveyTests {
    @Test func laterLinesAndTheLedgerCompleteEarlierOnes() throws {
        let item = ItemID(high: 1, low: 1)
        let lines = [
            LogLine(date: 1, .added, by: .initiator, item: item, name: [1]),
            LogLine(date: 2, .exported, by: .responder, item: item, name: [1]),
            LogLine(date: 3, .exported, by: .responder, item: item, name: [1]),
            LogLine(date: 4, .exported, by: .responder, item: item, count: 0),
            LogLine(date: 5, .renamed, by: .initiator, item: item, name: [2]),
            LogLine(date: 7, .opened, by: nil),
        ]
        let survey = try LogSurvey(
            of: { _, take in lines.forEach(take) }, side: .initiator, choice: nil, while: { true },
            removalDate: { _ in 6 })
        func entries(inPlace: Bool) throws -> [LogEntry] {
            var entries: [LogEntry] = []
            try survey.forEach(inPlace: inPlace) {
                entries.append($0)
                return true
            }
            return entries
        }
        let all = try entries(inPlace: false)
        #expect(all.map(\.action) == [.added, .exported, .exportAllowed, .renamed, .opened, .removed])
        #expect(all[3].formerName == [1] && all[5].name == [2] && all[5].actor == .unknown)
        #expect(try entries(inPlace: true).map(\.date) == [1, 2, 3, 5, 6, 7])
    }
}
