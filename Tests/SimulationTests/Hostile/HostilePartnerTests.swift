import Foundation
import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import Testing

@testable import PairSafe

/// Ben holds his half and opens honestly, but then runs a modified program.
@Suite struct HostilePartnerTests {
    @Test func noNameLeadsAnExportOutOfItsFolder() throws {
        let outside = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString).path
        let destination = outside + "/a/b/out"
        try FileManager.default.createDirectory(atPath: destination, withIntermediateDirectories: true)
        defer { try? FileManager.default.removeItem(atPath: outside) }
        try FileManager.default.createSymbolicLink(atPath: destination + "/link", withDestinationPath: outside)
        let tameable = [
            "../x", "../../y", "d/../../z", outside + "/absolute", "..", ".", "", "//", "..\0/nul", "end\0.jpg",
            "./e//f/", "\u{1b}]0;title\u{7}\n", "..\\w", "link", String(repeating: "n", count: 4096),
        ]
        let unwritable = ["link/through"]

        try withCouple(items: []) { couple throws in
            try couple.visitWhileBen { visit in
                for name in tameable + unwritable { try visit.plant(named: Array(name.utf8)) }
            } thenAna: { visit throws in
                try visit.sync()
                let report = try visit.export(visit.items(), to: Array(destination.utf8), cancellation: Cancellation())
                #expect(report.exported == tameable.count && report.skipped == unwritable.count)
            }
        }
        let found = try FileManager.default.subpathsOfDirectory(atPath: outside)
        #expect(Set(found.filter { !$0.hasPrefix("a/b/out/") }) == ["a", "a/b", "a/b/out"])
        #expect(found.contains("a/b/out/_../x") && found.contains("a/b/out/end_.jpg"))
    }

    @Test func hugeItemsAreNeverAskedFor() throws {
        try withCouple { couple throws in
            couple.ana.drive.freeBytes = Limits.diskMargin + 1_000_000
            let sizes = [1_000_001, Limits.itemBytes] + repeatElement(ByteReader.largestSize, count: 2000)
            try couple.visitWhileBen {
                $0.connection.send(.entries(sizes.map { SetEntry(id: .random(), size: $0) }))
            } thenAna: {
                visit throws in
                #expect(try visit.status().toReceive == sizes.count)
                try visit.add("c-10")
            }
            #expect(couple.ana.notices.contains("disk-full") && couple.ana.files(in: "/incoming/").isEmpty)
            #expect(try couple.names() == ["a-100", "b-5000", "c-10"])
        }
    }

    @Test func itemsThatEachFitStopAtTheDiskMargin() throws {
        try withCouple(items: []) { couple throws in
            let (drive, room) = (couple.ana.drive, 500_000)
            let used = { drive.files().reduce(0) { $0 + $1.node.bytes.count } }
            let capacity = used() + room + Limits.diskMargin
            try couple.visitWhileBen { visit in
                for number in 1...8 {
                    drive.freeBytes = capacity - used()
                    try visit.add("\(number)-100000")
                    couple.world.pass(.milliseconds(200))
                }
            } thenAna: { visit throws in
                #expect(try visit.items().count == 4)
            }
            #expect(capacity - used() >= Limits.diskMargin && couple.ana.notices.contains("disk-full"))
        }
    }

    @Test(arguments: [
        Message.piece(ItemID(high: 1, low: 1), [1, 2, 3]), .lacking(ItemID(high: 1, low: 1)),
        .difference(.entries([])), .finished, .stored, .ready, .verdict(true), .proofs([]),
        .half(wrapped: [UInt8](repeating: 0, count: Half.wrappedSize)),
        .newKeys(Half.random().publicKeys(of: SafeID(high: 1, low: 1))), .moveOffer(MoveOffer(safes: [], partners: [])),
        .movePartners(records: [UInt8](repeating: 0, count: Allowance.trusted.message)),
    ])
    func aMessageOutOfTurnLocksTheSafeAndChangesNothing(message: Message) throws {
        try withCouple { couple throws in
            let halves = couple.ana.files(in: "/half-").map(\.node.bytes)
            try couple.visitWhileBen {
                $0.connection.send(message)
            } thenAna: {
                #expect($0.lockReason == .connectionLost)
            }
            #expect(couple.ana.files(in: "/half-").map(\.node.bytes) == halves)
            #expect(try couple.names() == ["a-100", "b-5000"])
        }
    }

    @Test func exportCannotBeTurnedOnOrAskedForByOneSide() throws {
        var options = SafeOptions()
        options.allowsExport = false
        try withCouple(options: options) { couple throws in
            couple.ana.answer = { question in
                Issue.record("ana was asked: \(question.text)")
                return .yes
            }
            let messages: [Message] = [.reply(1, isGranted: true), .exportAllowed(true), .request(1, .mount)]
            try couple.visitWhileBen {
                messages.forEach($0.connection.send)
            } thenAna: { visit throws in
                #expect(try !visit.status().options.allowsExport)
            }
        }
    }

    @Test func noNamePushesAnotherOutOfAQuestion() throws {
        try withCouple { couple throws in
            var text = ""
            couple.ana.answer = { question in
                text = question.text
                return .no
            }
            try couple.visitWhileBen { visit in
                try visit.plant(named: Array(("z" + String(repeating: " x", count: 2000)).utf8))
                let ids = try visit.items().compactMap { ItemID(hex: $0.id) }
                try visit.sync()
                visit.connection.send(.request(1, .export(count: 3, bytes: 1, first: ids)))
            } thenAna: { _ in
                #expect(text.contains("a-100, b-5000, z x") && text.count < 160 && text.hasSuffix("Allow all 3?"))
            }
        }
    }

    @Test func aFloodOfRequestsPutsOnlyAFewQuestionsOnTheScreen() throws {
        try withCouple { couple throws in
            var questions = 0
            couple.ana.answer = { _ in
                questions += 1
                return nil
            }
            try couple.visitWhileBen { visit in
                for number: UInt32 in 1...1000 { visit.connection.send(.request(number, .mount)) }
            } thenAna: {
                #expect($0.lockReason == nil)
            }
            #expect(questions == Consent.mostOpenRequests)
        }
    }

    /// His heartbeats go on, so only the lack of credit can hold ana back.
    @Test func aPartnerWhoNeverReadsIsSentLittleAndCannotQueueMore() throws {
        try withCouple(items: ["film-200000"]) { couple throws in
            try couple.visitWhileBen { visit in
                let entry = visit.contents.look(\.entries)[0]
                let wants = [Want](repeating: Want(id: entry.id, range: 0..<entry.size), count: Want.mostOutstanding)
                visit.stopReading(for: .seconds(30), in: couple.world)
                let before = couple.lan.bytesSent
                visit.connection.send(.want(wants))
                couple.world.pass(.seconds(20))
                #expect(visit.lockReason == nil && couple.lan.bytesSent - before < Allowance.trusted.unconsumed)
                visit.connection.send(.want(wants))
                couple.world.pass(.seconds(3))
            } thenAna: {
                #expect($0.lockReason == .connectionLost)
            }
            #expect(try couple.names() == ["film-200000"])
        }
    }

    @Test func aPartnerWhoAsksAndNeverReadsTheAnswersIsDropped() throws {
        try withCouple { couple throws in
            // Removals make each answer long without needing any files.
            try couple.visit { try $0.contents.remove((0..<2000).map { _ in .random() }, announcing: true) }
            try couple.visitWhileBen { visit in
                visit.stopReading(for: .seconds(10), in: couple.world)
                for _ in 0..<1000 { visit.connection.send(.compare(.everything, Fingerprint())) }
            } thenAna: {
                #expect($0.lockReason == .connectionLost)
            }
        }
    }

    /// The inbox and a rekey send while they hold the session's monitor, which the lock needs too.
    @Test func aQueueThatOverflowsUnderTheMonitorStillLocks() throws {
        try withCouple { couple throws in
            try couple.visitWhileBen { _ in
            } thenAna: { visit in
                let flood = [[UInt8]](repeating: [UInt8](repeating: 0, count: 200_000), count: 200)
                Guarded((), by: visit.context.life) { _ in }.update { _ in visit.connection.send(encoded: flood) }
                #expect(visit.waitUntilLocked() == .connectionLost)
            }
        }
    }
}

extension Couple {
    /// Both open and ben does his `mischief`. Once that has had its effect, ana does `body`.
    fileprivate func visitWhileBen(
        _ mischief: @escaping (SafeSession) throws -> Void, thenAna body: @escaping (SafeSession) throws -> Void
    )
        throws
    {
        var isDone = false
        let bens = ben.start { [world] run in
            defer { isDone = true }
            let visit = try run.open()
            world.pass(.milliseconds(200))
            try mischief(visit)
            isDone = true
            _ = visit.waitUntilLocked()
        }
        defer { bens.result() }
        try ana.run { [world] run in
            let visit = try run.open()
            while !isDone { world.pass(.milliseconds(100)) }
            world.pass(.seconds(1))
            try body(visit)
            world.pass(.seconds(1))
        }
        try bens.result().get()
    }
}

extension SafeSession {
    /// Adds an empty item under a name that `add` would refuse.
    fileprivate func plant(named name: [UInt8]) throws {
        let listing = ItemMetadata(
            name: name, size: 0, modifiedSeconds: .max, modifiedNanoseconds: 0, added: .min, adder: safe.side)
        let entry = try ItemWriter(store: store, keys: keys).stage(listing) { _ in 0 }
        try contents.commitAdded([(entry, listing)])
    }

    fileprivate func stopReading(for duration: Duration, in world: World) {
        synchroniser.jobs.append { _ in world.pass(duration) }
        connection.wake()
        world.pass(.milliseconds(10))
    }
}

extension Message: CustomTestStringConvertible {
    package var testDescription: String { "type \(String(encoded[4], radix: 16))" }
}
