import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct RekeyTests {
    private struct End {
        var rekey: Rekey
        var sent: [Message] = []
        var steps: [String] = []
        var key: SafeKey?
        /// Each state that it was in, with the message that it then took.
        var history: [(state: Rekey, took: Message)] = []

        mutating func hear(_ messages: [Message]) throws {
            for message in messages.dropFirst(history.count) {
                history.append((rekey, message))
                for effect in try rekey.receive(message, isGranted: true) {
                    if case .send(let reply) = effect { sent.append(reply) }
                    if case .store(_, let joined) = effect { key = joined.key }
                    switch effect {
                    case .store: steps.append("store")
                    case .send(.stored): steps.append("say stored")
                    case .dropOldHalf: steps.append("drop old half")
                    case .send(.ready): steps.append("say ready")
                    case .finish: steps.append("finish")
                    case .send: break
                    }
                }
            }
        }
    }

    private func play(_ kind: SafeKind = .standard, bothStart: Bool = false, from epoch: UInt32 = 3) throws -> [End] {
        let (sessions, safe) = (try Sessions(), SafeID.random())
        let rules = SafeRules(kind: kind, allowsExport: true, alwaysComparesWords: false)
        var ends = [sessions.ana, sessions.ben].map {
            End(rekey: Rekey(session: $0, safe: safe, rules: rules, epoch: epoch))
        }
        for index in 0..<(bothStart ? 2 : 1) { ends[index].sent = ends[index].rekey.start(from: epoch) }
        for turn in 1...8 {
            let heard = ends[1 - turn % 2].sent
            try ends[turn % 2].hear(heard)
        }
        return ends
    }

    @Test(arguments: [SafeKind.standard, .strict], [false, true])
    func theOldHalfGoesOnlyOnceBothNewOnesAreStored(kind: SafeKind, bothStart: Bool) throws {
        let ends = try play(kind, bothStart: bothStart)
        #expect(try #require(ends[0].key).check == ends[1].key?.check)
        for var end in ends {
            #expect(
                end.steps == ["store", "say stored", "drop old half", "say ready", "finish"] && end.rekey.epoch == 4)
            #expect(end.rekey.start(from: 3).isEmpty, "one rekey serves both who asked")
        }
    }

    @Test(arguments: [SafeKind.standard, .strict]) func everyMessageInEveryState(kind: SafeKind) throws {
        let messages = try Message.oneOfEach()
        for (state, expected) in try play(kind).flatMap(\.history) {
            for message in messages where message.bytes[0] != expected.bytes[0] {
                var copy = state
                #expect(throws: ProtocolError.outOfTurn) { try copy.receive(message, isGranted: true) }
                #expect(throws: ProtocolError.outOfTurn) { try copy.receive(expected, isGranted: true) }
                #expect(copy.start(from: 3).isEmpty)
            }
        }
    }

    @Test func thePartnerCannotStartWithoutAYesOrPastTheLimit() throws {
        var (idle, first) = try play()[1].history[0]
        #expect(throws: ProtocolError.outOfTurn) { try idle.receive(first, isGranted: false) }
        #expect(throws: Rekey.Fault.limitReached) { try play(from: UInt32(Limits.rekeys)) }
    }

    @Test func afterTheLockOnlyAStoredRekeyIsFinished() throws {
        let goesOn = try play()[1].history.map { state, message in
            var state = state
            state.wipe()
            return (try? state.receive(message, isGranted: true)) != nil
        }
        #expect(goesOn == [false, false, true, true])
    }
}
