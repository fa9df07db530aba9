import Glibc
import PairSafeSystem
import Testing

@testable import PairSafe

@Suite struct MovingInTests {
    private let files = ["a-0", "b-700", "c-9000"]

    /// The folder goes before ben's machine has read its first message, or after.
    @Test(arguments: [nil, Duration.milliseconds(100)])
    func aPartnerWhoCannotStoreItemsStaysAndTheOriginalsDoToo(pause: Duration?) throws {
        try withCouple(items: []) { [files] couple throws in
            let partner = couple.ben.start { run in
                let visit = try run.open()
                if let pause { couple.world.pass(pause) }
                let ledger = couple.ben.files(in: "/ledger")[0].path
                couple.ben.drive.change((try couple.ben.drive.place(ledger).folder, "incoming", nil))
                return visit.waitUntilLocked()
            }
            let left = try couple.ana.run { run in
                let visit = try run.open()
                couple.world.pass(.milliseconds(200))
                return try withFiles(files) { #expect(visit.failureToMoveIn($0) == "not-synced") }
            }
            #expect(try partner.result().get() == .partnerLeft)
            #expect(left == files && couple.ana.notices.contains("not-moved"))
            #expect(try couple.names() == Set(files))
        }
    }

    @Test(arguments: [0, 1]) func aMoveThatFailsSaysWhatBecameOfTheOriginals(side: Int) throws {
        var (step, wasStruck, failures) = (0, true, 0)
        while wasStruck {
            step += 1
            try withCouple(items: [], seed: step) { [files] couple throws in
                [couple.ana, couple.ben][side].nextFate = (side == 0 ? .fullDisk : .kill, step)
                let partner = couple.ben.start { try $0.open().waitUntilLocked() }
                let mover = couple.ana.start { run in
                    let visit = try run.open()
                    var failure: String?
                    let left = try withFiles(files) { failure = visit.failureToMoveIn($0) }
                    if failure != nil { failures += 1 }
                    #expect(couple.ana.notices.contains("not-moved") == !left.isEmpty, "step \(step)")
                    #expect(left == (failure == nil ? [] : files), "step \(step)")
                }
                _ = (mover.result(), partner.result())
                wasStruck = mover.life.wasStruck || partner.life.wasStruck
            }
        }
        #expect(failures > 5)
    }

    @Test func aFileThatIsNamedTwiceIsMovedOnce() throws {
        try withCouple(items: []) { couple throws in
            try couple.visit { visit throws in
                let left = try withFiles(["a-10"]) { paths in
                    let report = try visit.moveIn(paths + paths, cancellation: Cancellation())
                    #expect([report.added, report.deleted, report.skipped] == [1, 1, 0])
                }
                #expect(left.isEmpty && !couple.ana.notices.contains("not-moved"))
            }
        }
    }

    @Test func anOriginalThatWentElsewhereMeanwhileIsNamed() throws {
        try withCouple(items: []) { couple throws in
            try couple.visit { visit throws in
                let left = try withFiles(["a-10"]) { paths in
                    let path = String(decoding: paths[0], as: UTF8.self)
                    couple.ana.drive.whenOpened = {
                        if !couple.ana.files(in: "/items/").isEmpty { rename(path, path + ".moved") }
                    }
                    defer { couple.ana.drive.whenOpened = {} }
                    let report = try visit.moveIn(paths, cancellation: Cancellation())
                    #expect([report.added, report.deleted, report.skipped] == [1, 0, 1])
                }
                #expect(left == ["a-10.moved"] && couple.ana.notices.contains("not-moved"))
            }
        }
    }

    @Test func aMoveThatIsCutShortCountsWhatItHadDeleted() throws {
        try withCouple(items: []) { [files] couple throws in
            try couple.visit { visit throws in
                let cancellation = Cancellation()
                let left = try withFiles(files) { paths in
                    couple.ana.drive.whenOpened = {
                        if (try? Folder.current.status(of: paths[0], followingLink: false)) == nil {
                            cancellation.cancel()
                        }
                    }
                    #expect(code { _ = try visit.moveIn(paths, cancellation: cancellation) } == "cancelled")
                }
                #expect(left == ["b-700", "c-9000"])
            }
            let notice = Event.notice(
                code: "not-moved", message: "1 original had been deleted by then. The others are untouched.")
            #expect(couple.ana.events.contains(notice))
        }
    }
}

extension SafeSession {
    fileprivate func failureToMoveIn(_ paths: [[UInt8]]) -> String? {
        code { _ = try moveIn(paths, cancellation: Cancellation()) }
    }
}
