import Testing

@testable import PairSafe

@Suite struct HandoverTests {
    @Test(arguments: [(1, 0), (1, 1), (2, 0), (2, 2)]) func wordsComeOnceAfterAnyMoves(anaMoves: Int, benMoves: Int)
        throws
    {
        try withCouple { couple throws in
            for _ in 0..<anaMoves { couple.ana = try couple.move(couple.ana) }
            for _ in 0..<benMoves { couple.ben = try couple.move(couple.ben) }
            couple.forgetEvents()
            #expect(try couple.both { try $0.open().isRekeyAdvised } == [true, true])
            #expect(couple.ana.words.count == 1 && couple.ana.words == couple.ben.words)
            #expect(try couple.names().count == 2)
            #expect(couple.ben.words.count == 1)
        }
    }

    @Test func aNoToTheWordsOpensNothingAndChangesNothing() throws {
        try withCouple { couple throws in
            couple.ana = try couple.move(couple.ana)
            couple.ben.answer = { _ in .no }
            #expect(couple.failures { try $0.open() } == ["words-differ", "words-differ"])
            couple.ben.answer = { _ in .yes }
            #expect(try couple.names().count == 2)
        }
    }

    @Test func threeWrongCodesMoveNothing() throws {
        try withCouple { couple throws in
            let new = Host("ana", on: couple.lan)
            let receiver = new.start { try $0.machine().receiveMove(call: $0.call) }
            couple.ana.answer = { _ in .text(new.code == "000000" ? "000001" : "000000") }
            let sender = couple.ana.start { try $0.machine().sendMove(call: $0.call) }
            #expect([sender.failure?.code, receiver.failure?.code] == ["wrong-code", "wrong-code"])
            #expect(new.events.count { if case .code = $0 { true } else { false } } == 3)
            #expect(try new.safes().isEmpty && couple.ana.safes().map(\.state) == [.ready])
        }
    }

    @Test(arguments: [false, true]) func thePartnersMachineRefusesToReceive(hasPartnerMoved: Bool) throws {
        try withCouple { couple throws in
            if hasPartnerMoved { couple.ben = try couple.move(couple.ben) }
            let (sender, receiver) = couple.startMove(from: couple.ana, to: couple.ben)
            #expect([sender.failure?.code, receiver.failure?.code] == ["other-half", "other-half"])
            #expect(try couple.names().count == 2)
        }
    }

    @Test func aReceiverKeepsItsOwnSafeWithTheSamePartner() throws {
        try withCouple { couple throws in
            let (old, new) = (couple.ana, Host("ana", on: couple.lan))
            couple.ana = new
            try couple.both { try $0.machine().pair(reattach: false, call: $0.call) }
            try couple.both { try $0.create("work") }
            _ = try couple.move(old, to: new)
            #expect(try couple.names().count == 2)
            #expect(try couple.both { try $0.open("work").name } == ["work", "work"])
            #expect(try new.partners().map(\.name) == ["ben"] && couple.ben.partners().map(\.name) == ["ana"])
        }
    }

    @Test func aRottenItemIsCarriedAndThenMended() throws {
        try withCouple { couple throws in
            couple.ana.files(in: "/items/")[0].node.bytes[300] ^= 1
            couple.ana = try couple.move(couple.ana)
            #expect(couple.ana.notices.contains("damaged"))
            try couple.visit { visit throws in
                #expect(try visit.verify(repair: true, cancellation: Cancellation()).repaired == 1)
            }
            #expect(try couple.names().count == 2)
        }
    }

    @Test func aSecondMoveReplacesWhatTheFirstLeftRotten() throws {
        try withCouple { couple throws in
            let new = try couple.move(couple.ana.copy())
            new.files(in: "/items/")[0].node.bytes[300] ^= 1
            _ = try couple.move(couple.ana, to: new)
            #expect(try new.run { try $0.heldItems() }.count == 2)
        }
    }

    @Test(arguments: [false, true]) func reattachingRescuesALostLink(isAgreed: Bool) throws {
        try withCouple { couple throws in
            let copy = couple.ana.copy()
            couple.ana = try couple.move(couple.ana)
            _ = try couple.names()
            couple.ana = copy
            couple.ben.answer = { $0.topic == .reattach && !isAgreed ? .no : .yes }
            try couple.both { try $0.machine().pair(reattach: $0.life.host === copy, call: $0.call) }
            #expect(couple.failures { try $0.open() } == (isAgreed ? [nil, nil] : ["not-found", "not-found"]))
        }
    }

    @Test func anAlwaysWordsSafeNeedsThemAtCreationAndEveryOpeningAndSkipsClosedSync() throws {
        try withCouple(options: SafeOptions(alwaysComparesWords: true)) { couple throws in
            _ = try couple.names()
            #expect(couple.ana.words.count == 3 && couple.ana.words == couple.ben.words)
            try couple.syncClosed()
            #expect(couple.ben.notices.contains("needs-words"))
        }
    }

    @Test func aCopyFromBeforeARekeyIsUseless() throws {
        try withCouple { couple throws in
            let copy = couple.ana.copy()
            try couple.visit { try $0.rekey(cancellation: Cancellation()) }
            couple.ana = copy
            #expect(couple.failures { try $0.open() } == ["old-half", "old-half"])
            try copy.run { run in
                let machine = try run.machine()
                _ = try machine.remove(ids: Array(run.heldItems()), from: Machine(machine).safes[0])
            }
            #expect(couple.failures { try $0.machine().sync(with: nil, call: $0.call) } == ["old-half", "old-half"])
            #expect(try couple.ben.run { try $0.heldItems() }.count == 2)
        }
    }
}
