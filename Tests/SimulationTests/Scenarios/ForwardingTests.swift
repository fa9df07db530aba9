import PairSafeCrypto
import PairSafeProtocol
import Testing

@testable import PairSafe

@Suite struct ForwardingTests {
    private let files = ["a-0", "b-700", "c-9000"]

    /// At the lower rate the adder gives up half way, and the partner fetches the rest.
    @Test(arguments: [nil, 300_000]) func anItemCrossesOnceAndASlowLinkDoesNotSlowAdding(rate: Int?) throws {
        try withCouple(items: []) { couple throws in
            couple.lan.rate = rate
            try couple.visit { visit throws in
                let (start, before) = (couple.world.now, couple.lan.bytesSent)
                try visit.addFiles(["film-600000"])
                let early = couple.lan.bytesSent - before
                #expect(couple.world.now - start < .milliseconds(300))
                #expect(rate == nil ? early > 300_000 : early < 300_000)
                try visit.sync()
                #expect(couple.lan.bytesSent - before < 650_000)
            }
            #expect(try couple.names() == ["film-600000"])
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk], [0, 1])
    func whatWasSentEarlyCountsOnlyOnceItsAdderHasIt(_ mishap: Mishap, side: Int) throws {
        var (step, wasStruck) = (0, true)
        while wasStruck {
            step += 1
            try withCouple(items: [], options: SafeOptions(isStrict: step % 2 == 0), seed: step) {
                [files] couple throws in
                var isReported = false
                [couple.ana, couple.ben][side].nextFate = (mishap, step)
                let partner = couple.ben.start { try $0.open().waitUntilLocked() }
                let adder = couple.ana.start { run in
                    let visit = try run.open()
                    try visit.addFiles(files)
                    isReported = run.life.isAlive
                    try visit.sync()
                }
                _ = (adder.result(), partner.result())
                wasStruck = adder.life.wasStruck || partner.life.wasStruck
                (couple.ana.drive.isFull, couple.ben.drive.isFull) = (false, false)
                let (anas, bens) = (
                    try couple.ana.run { try $0.heldItems() }, try couple.ben.run { try $0.heldItems() }
                )
                #expect(bens.isSubset(of: anas), "step \(step)")
                let names = try couple.names()
                #expect(!isReported || names == Set(files), "step \(step)")
                #expect(couple.ben.files(in: "/incoming/").isEmpty, "step \(step)")
            }
        }
        #expect(step > 20)
    }

    @Test(arguments: [Mishap.kill, .cutNetwork]) func anAddThatIsCutShortSaysWhatIsMissing(_ mishap: Mishap) throws {
        try withCouple(items: ["a-0"]) { [files] couple throws in

            let partner = couple.ben.start { try $0.open().waitUntilLocked() }
            let adder = couple.ana.start { run in
                let visit = try run.open()
                couple.ana.drive.whenOpened = {
                    guard !run.life.wasStruck, !couple.ana.files(in: "/adding-").isEmpty,
                        !couple.ana.files(in: "/incoming/").isEmpty
                    else { return }
                    run.life.strike(mishap)
                    couple.world.pass(.seconds(3))
                }
                defer { couple.ana.drive.whenOpened = {} }
                try visit.addFiles(files)
            }

            _ = (adder.result(), partner.result())
            couple.lan.cutAt = nil
            let missing = try files.count - couple.names().count
            _ = try couple.names()
            let lack = UnfinishedAdds.lack(missing, of: 3)
            #expect(missing > 0 && couple.ana.messages("unfinished-add").map { $0.contains(lack) } == [true])
            #expect(couple.ana.messages("partly-added").map { $0.contains(lack) } == (mishap == .kill ? [] : [true]))
        }
    }

    @Test func anItemThatIsNeverAnnouncedIsGoneAtTheLock() throws {
        try withCouple(items: []) { couple throws in
            try couple.visit { visit throws in
                visit.connection.send(.early(SetEntry(id: .random(), size: 1000), offset: 0, [1, 2, 3]))
                try visit.sync()
                #expect(couple.ben.files(in: "/incoming/").count == 1)
            }
            couple.world.pass(.seconds(1))
            #expect(couple.ben.files(in: "/incoming/").isEmpty)
        }
    }

    @Test func aPartnerCannotKeepWritingToAStrictItemThatTheyBeganFirst() throws {
        try withCouple(items: [], options: SafeOptions(isStrict: true)) { couple throws in
            let ana = couple.ana.start { run in
                let visit = try run.open()
                couple.world.pass(.seconds(1))
                try visit.add("a-700")
                return visit.waitUntilLocked()
            }
            try couple.ben.run { run in
                let visit = try run.open()
                let session = visit.conversation.session
                let entry = SetEntry(id: session.newItemID(by: session.role.other, counter: 0), size: 900)
                visit.connection.send(.early(entry, offset: 0, [0]))
                couple.world.pass(.seconds(2))
                visit.connection.send(.early(entry, offset: 1, [UInt8](repeating: 0, count: 500)[...]))
                couple.world.pass(.seconds(1))
            }
            ana.result()
            #expect(try couple.names() == ["a-700"])
        }
    }

    @Test(arguments: [false, true]) func aPartnerCannotTouchAnItemThatIsBeingAdded(byRemoving: Bool) throws {
        try withCouple(items: []) { couple throws in
            let id = ItemID.random()
            let ana = couple.ana.start { run in
                let visit = try run.open()
                visit.contents.noteForwarded(id)
                return visit.waitUntilLocked()
            }
            try couple.ben.run { run in
                let visit = try run.open()
                couple.world.pass(.seconds(1))
                visit.connection.send(
                    byRemoving
                        ? .entries([SetEntry(removing: id)]) : .early(SetEntry(id: id, size: 1000), offset: 0, [1]))
                couple.world.pass(.seconds(1))
            }
            #expect(try ana.result().get() == .connectionLost)
        }
    }
}
