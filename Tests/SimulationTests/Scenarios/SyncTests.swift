import Testing

@testable import PairSafe

@Suite struct SyncTests {
    @Test func aBrokenTransferResumesWhileClosedWithoutAHalf() throws {
        try withCouple(items: []) { couple throws in
            try couple.breakTransfer()
            #expect(try couple.ben.run { try $0.heldItems() }.isEmpty)

            let halves = [couple.ana, couple.ben].flatMap { $0.files(in: "/half-") }.map { ($0.node, $0.node.bytes) }
            for (node, _) in halves { node.bytes = [] }
            let before = couple.lan.bytesSent
            try couple.syncClosed()
            #expect(couple.lan.bytesSent - before < 1_000_000)
            #expect(try couple.ben.run { try $0.heldItems() }.count == 1)
            for (node, bytes) in halves { node.bytes = bytes }
            #expect(try couple.names() == ["film-2000000"])
        }
    }

    @Test func aClosedSafeTakesNoItemThatItNeverNoted() throws {
        try withCouple { couple throws in
            let before = couple.ben.copy()
            try couple.visit { try $0.add("c-10") }
            couple.ben = before
            try couple.syncClosed()
            #expect(try couple.ben.run { try $0.heldItems() }.count == 2)
        }
    }

    @Test func aRemovalOutlivesAnOldCopyAndBothAreTold() throws {
        try withCouple { couple throws in
            let before = couple.ben.copy()
            try couple.visit { try $0.remove("a-100") }
            couple.ben = before
            #expect(try couple.names() == ["b-5000"])
            #expect(couple.ana.notices.contains("old-copy") && couple.ben.notices.contains("old-copy"))
        }
    }

    @Test func aMissingFileIsFetchedAgainRatherThanRemoved() throws {
        try withCouple { couple throws in
            let (folder, name) = try couple.ana.drive.place(couple.ana.files(in: "/items/")[0].path)
            couple.ana.drive.change((folder, name, nil))
            #expect(try couple.names().count == 2)
            #expect(couple.ana.notices.contains("missing"))
        }
    }

    @Test func aRepairKeepsTheDamagedBytesUnlessThePartnersCopyIsGood() throws {
        try withCouple(items: ["a-100"]) { couple throws in
            let (ours, theirs) = (couple.ana.files(in: "/items/")[0].node, couple.ben.files(in: "/items/")[0].node)
            ours.bytes[200] ^= 1
            theirs.bytes[201] ^= 1
            try couple.visit { visit throws in
                #expect(try visit.verify(repair: true, cancellation: Cancellation()).damaged == 1)
            }
            #expect(couple.ana.files(in: "/items/")[0].node === ours)
            theirs.bytes[201] ^= 1
            try couple.visit { visit throws in
                #expect(try visit.verify(repair: true, cancellation: Cancellation()).repaired == 1)
            }
            #expect(try couple.names() == ["a-100"])
        }
    }

    @Test func theDiskMarginHoldsAndSyncSaysSo() throws {
        try withCouple(items: []) { couple throws in
            couple.ben.drive.freeBytes = (64 << 20) + 50_000
            #expect(code { try couple.visit { try $0.add("big-100000") } } == "not-synced")
            #expect(couple.ben.notices.contains("disk-full") && couple.ben.files(in: "/incoming/").isEmpty)
            couple.ben.drive.freeBytes = 1 << 30
            #expect(try couple.names() == ["big-100000"])
        }
    }

    @Test func twoItemsAddedAtOnceUnderOneNameAreBothKept() throws {
        try withCouple(items: []) { couple throws in
            couple.lan.delay = .milliseconds(200)
            let lists = try couple.both { run in
                let visit = try run.open()
                try visit.add("same-\(run.life.host === couple.ana ? 1 : 2)", as: "IMG_1.jpg")
                try visit.sync()
                defer { couple.world.pass(.seconds(3)) }
                return try visit.items().map { "\(readable($0.name)) \($0.id)" }
            }
            #expect(lists[0] == lists[1] && lists[0].count == 2 && lists[0][1].hasPrefix("IMG_1.jpg (2) "))
        }
    }

    @Test func aWatchCarriesARemovalAndGivesWayToAnOpening() throws {
        try withCouple { couple throws in
            let watch = couple.ben.start { try $0.machine(holdingHome: false).watch(with: nil, call: $0.call) }
            try couple.ana.run { run in
                let machine = try run.machine()
                _ = try machine.remove(ids: [run.heldItems().sorted()[0]], from: Machine(machine).safes[0])
                try machine.sync(with: nil, call: run.call)
            }
            #expect(try couple.ben.run { try $0.heldItems() }.count == 1)
            for pause in [0, 9_900, 11_000] {
                couple.world.pass(.milliseconds(pause))
                #expect(try couple.names().count == 1)
            }
            watch.life.cancellation.cancel()
            #expect(watch.failure?.kind == .cancelled)
        }
    }

    @Test func exportGoesOffWithOneAndOnOnlyWithBoth() throws {
        try withCouple { couple throws in
            func allowed() throws -> [Bool] {
                try [couple.ana, couple.ben].map { try $0.safes()[0].options.allowsExport }
            }
            couple.ben.answer = { _ in .no }
            try couple.visit { visit in
                try visit.setExport(allowed: false, cancellation: Cancellation())
                #expect(code { try visit.setExport(allowed: true, cancellation: Cancellation()) } == "declined")
                #expect(code { try visit.requestMount(cancellation: Cancellation()) } == "no-export")
            }
            #expect(try allowed() == [false, false])
            couple.ben.answer = { _ in .yes }
            try couple.visit { try $0.setExport(allowed: true, cancellation: Cancellation()) }
            #expect(try allowed() == [true, true])
        }
    }
}
