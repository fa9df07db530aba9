import PairSafeCrypto
import Testing

@testable import PairSafe

private let everything: Set = ["Rome/a-100", "b-5000"]

/// A copy of ana's machine has removed every item, and has told ben's by a closed sync.
private func afterTheft(strict: Bool = false, _ body: @escaping (Couple) throws -> Void) throws {
    try withCouple(options: SafeOptions(isStrict: strict)) { couple in
        try couple.visit { visit throws in
            try visit.file("a-100", into: "Best")
            try visit.rename("a-100", to: "Rome/a-100")
        }
        let ana = couple.ana
        couple.ana = ana.copy()
        try couple.ana.removeWhileClosed(Array(ana.run { try $0.heldItems() }))
        try couple.syncClosed()
        couple.ana = ana
        couple.forgetEvents()
        try body(couple)
    }
}

extension Couple {
    fileprivate var keptCounts: [Int] { [ana, ben].map { $0.files(in: "/removed/").count } }
}

@Suite struct UnseenRemovalTests {
    @Test(arguments: [false, true]) func twoYesesBringThemBackAsTheyWere(isStrict: Bool) throws {
        try afterTheft(strict: isStrict) { couple throws in
            #expect(try couple.names().isEmpty)
            #expect(
                [couple.ana, couple.ben].allSatisfy {
                    $0.messages("removed-unseen").first?.contains("Rome/a-100, b-5000") == true
                })
            try couple.visit { visit throws in #expect(try visit.bringBack().added == 2) }
            #expect(try couple.names() == everything && couple.edits() == ["Rome/a-100 Best", "b-5000"])
            #expect(couple.keptCounts == [0, 0])
        }
    }

    @Test(arguments: 0..<12) func bothAskingAtOnceAddEachOnce(seed: Int) throws {
        try afterTheft { couple throws in
            couple.lan.delay = .milliseconds(30)
            try couple.meet {
                _ = try? $0.bringBack()
            } ben: { visit throws in
                couple.world.pass(.milliseconds(seed * 15))
                _ = try? visit.bringBack()
            }
            #expect(try couple.names() == everything)
        }
    }

    @Test(arguments: [Answer.no, .undecided, nil]) func onlyADeliberateNoDeletesThem(answer: Answer?) throws {
        try afterTheft { couple throws in
            couple.ben.answer = { _ in answer }
            try couple.visit { visit in #expect(code { try visit.bringBack() } != nil) }
            #expect(couple.keptCounts == (answer == .no ? [0, 0] : [4, 4]))
        }
    }

    @Test func onePersonsNoDeletesThemOnBothMachines() throws {
        try afterTheft { couple throws in
            try couple.visit { visit throws in
                #expect(try visit.contents.unseenRemovals.delete(visit.unseenRemovals()) == 2)
            }
            #expect(couple.keptCounts == [0, 0])
        }
    }

    @Test func aRemovalThatBothSawLeavesNothing() throws {
        try withCouple { couple throws in
            try couple.visit { try $0.remove("a-100") }
            #expect(couple.keptCounts == [0, 0] && !couple.ben.notices.contains("removed-unseen"))
        }
    }

    @Test func aMoveCarriesThem() throws {
        try withCouple(items: ["a-100"]) { couple throws in
            try couple.ben.removeWhileClosed(Array(couple.ben.run { try $0.heldItems() }))
            try couple.syncClosed()
            couple.ana = try couple.move(couple.ana)
            #expect(try couple.names().isEmpty)
            try couple.visit { try $0.bringBack() }
            #expect(try couple.names() == ["a-100"])
        }
    }

    @Test func aClosedSyncTakesNoNameAway() throws {
        try withCouple { couple throws in
            try couple.visit { try $0.rename("a-100", to: "c") }
            let ana = couple.ana
            couple.ana = ana.copy()
            try couple.ana.run { run in
                let store = try run.machine().store
                let items = try store.items(of: store.state.safes[0].id)
                try items.remove(items.look { $0.recordIDs(.held) })
            }
            try couple.syncClosed()
            couple.ana = ana
            #expect(try couple.edits() == ["b-5000", "c"])
        }
    }

    /// A released program takes such removals in a closed sync.
    @Test func namesAndAlbumsThatThePartnersMachineDroppedAreWrittenAgain() throws {
        try withCouple { couple throws in
            try couple.visit { visit throws in
                try visit.rename("a-100", to: "c")
                try visit.file("c", into: "Best")
            }
            try couple.ben.run { run in
                let store = try run.machine().store
                let items = try store.items(of: store.state.safes[0].id)
                try items.remove(items.look { $0.recordIDs(.held) })
            }
            #expect(try couple.edits() == ["b-5000", "c Best"])
            #expect(couple.ana.notices.contains("stray"))
        }
    }

    @Test func aRemovalThatIsReadAfterTheLockIsKept() throws {
        try withCouple { couple throws in
            try couple.meet { visit throws in
                try visit.catchUp()
                let id = try #require(ItemID(hex: visit.item("a-100").id))
                visit.lock(because: .you)
                try PartnerRemovals(visit.context, permissions: visit.permissions).remove([id], isLive: true)
            } ben: { _ in
            }
            #expect(couple.keptCounts == [1, 0])
        }
    }

    @Test func aStrayAmongThemGainsNoPowerFromAMove() throws {
        try withCouple(items: ["a-100"]) { couple throws in
            try couple.visit { try $0.rename("a-100", to: "c-100") }
            let held = try couple.ben.run { try $0.heldItems() }
            try couple.ben.removeWhileClosed(Array(held))
            try couple.syncClosed()
            let removed = try couple.ana.drive.place(couple.ana.files(in: "/removed/")[0].path).folder
            let item = try #require(held.first.flatMap(ItemID.init(hex:)))
            let twin = ItemID(high: item.high, low: ItemID.random().low)
            couple.ana.drive.change((removed, twin.hex, Drive.Node(isFolder: false)))
            couple.ana = try couple.move(couple.ana)
            try couple.visit { try $0.bringBack() }
            #expect(try couple.edits() == ["c-100"] && couple.keptCounts == [0, 0])
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk]) func noStopLosesWhatIsBeingSetAside(_ mishap: Mishap) throws {
        var (step, wasStruck) = (0, true)
        while wasStruck {
            step += 1
            try withCouple(items: ["a-100"], seed: step) { couple throws in
                try couple.visit { try $0.rename("a-100", to: "Rome/a-100") }
                try couple.ben.removeWhileClosed(Array(couple.ben.run { try $0.heldItems() }))
                couple.ana.nextFate = (mishap, step)
                let runs = [couple.ana, couple.ben].map { $0.start { try $0.machine().sync(with: nil, call: $0.call) } }
                for run in runs { run.result() }
                (wasStruck, couple.ana.drive.isFull) = (runs[0].life.wasStruck, false)
                try couple.visit { try $0.bringBack() }
                #expect(try couple.names() == ["Rome/a-100"], "step \(step)")
            }
        }
        #expect(step > 20)
    }
}
