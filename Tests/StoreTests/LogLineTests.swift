import PairSafeCrypto
import TestSupport
import Testing

@testable import PairSafeStore

@Suite struct LogLineTests {
    @Test(arguments: 0..<10) func anyMixIsReadBackAndNoBlockHidesALineFromRelease1(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let matters: [LogLine.Matter] = [
            .export, .mount, .read, .rekey, .revival, .exportRule(isOn: true), .nearbyRule(isOn: false),
            .readLimit(.random(in: 0 ... .max, using: &random)),
        ]
        let lines = try (0..<60).map { number in
            let action = try #require(LogLine.Action(rawValue: .random(in: 1...15, using: &random)))
            let matter = (11...14).contains(action.rawValue) ? matters.randomElement(using: &random) : nil
            return LogLine(date: Int64(number), action, by: .initiator, about: matter)
        }
        let (machine, key) = (try TestMachine(), LogKey.random())
        let items = try machine.store.items(of: machine.safe.id)
        try items.appendToLog(lines, key: key, durably: false)

        var blocks: [[LogLine]] = []
        let damage = try items.readLog(
            keys: [key],
            while: {
                blocks.append([])
                return true
            }, each: { blocks[blocks.count - 1].append($0) })
        #expect(damage == 0 && Array(blocks.joined()) == lines)
        #expect(blocks.flatMap { $0.prefix { $0.action.rawValue <= 10 } } == lines.filter { $0.action.rawValue <= 10 })
    }

    @Test(arguments: 0..<10) func notesOfRemovalsOutliveATornWrite(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let machine = try TestMachine()
        let (closed, path) = (
            ClosedRemovals(of: try machine.store.items(of: machine.safe.id)), machine.safePath + "/log.removals"
        )
        let ids = (1...Int.random(in: 1...2_500, using: &random)).map { ItemID(high: UInt64($0), low: 1) }
        closed.note([ItemID(high: 0, low: 1)], byPartner: false)
        let first = try machine.home.read(path)
        try machine.home.write(Array(first.prefix(.random(in: first.indices, using: &random))), to: path)
        closed.note(ids, byPartner: true)
        #expect(try closed.notes() == ids.map { ClosedRemovals.Note(item: $0, isByPartner: true) })
        try closed.clear()
        #expect(try closed.notes() == nil)
    }
}
