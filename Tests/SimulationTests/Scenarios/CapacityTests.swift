import PairSafeCrypto
import PairSafeStore
import Testing

@testable import PairSafe

/// Safes with room for three items, and for six entries.
@Suite struct CapacityTests {
    private let stock = ["a-100", "b-200", "c-300"]

    private func withSmallSafe(holding items: [String], _ body: @escaping (Couple) throws -> Void) throws {
        try withCouple(items: items) { couple throws in
            for host in [couple.ana, couple.ben] { host.capacity = Capacity(items: 3, entries: 6) }
            try body(couple)
        }
    }

    @Test func aFullSafeRefusesWhatIsNewAndSkipsWhatItHas() throws {
        try withSmallSafe(holding: stock) { [stock] couple throws in
            try couple.ana.drop("a-100")
            try couple.visit { visit throws in
                try visit.acceptDrops(cancellation: Cancellation())
                try visit.add("b-200")
                try visit.addFiles(["c-300"])
                #expect(couple.ana.notices.count { $0 == "duplicate" } == 3)
                #expect(code { try visit.add("d-100") } == "limit")
                #expect(code { try visit.addFiles(["d-100"]) } == "limit")
            }
            #expect(try couple.names() == Set(stock))
        }
    }

    /// These have the name and size of an item, so only reading them shows that they are new.
    @Test func aFullSafeRefusesANamesakeAndKeepsNothingOfIt() throws {
        try withSmallSafe(holding: ["b-200", "c-300"]) { couple throws in
            try couple.visit { visit throws in
                try visit.add("other-100", as: "a-100")
                #expect(code { try visit.add("a-100") } == "limit")
                #expect(code { try visit.addFiles(["a-100"]) } == "limit")
                #expect(try visit.items().count == 3 && couple.ana.files(in: "/incoming/").isEmpty)
            }
            #expect(try couple.ben.run { try $0.heldItems() }.count == 3)
            #expect(couple.ben.files(in: "/incoming/").isEmpty)
        }
    }

    @Test func aDropThatAFullSafeRefusedComesOnceThereIsRoom() throws {
        try withSmallSafe(holding: ["b-200", "c-300"]) { couple throws in
            try couple.visit { try $0.add("other-100", as: "a-100") }
            try couple.ana.drop("a-100")
            try couple.visit { visit throws in
                #expect(code { try visit.acceptDrops(cancellation: Cancellation()) } != nil)
                try visit.remove("a-100")
                try visit.acceptDrops(cancellation: Cancellation())
            }
            #expect(try couple.names() == ["a-100", "b-200", "c-300"])
        }
    }

    @Test func anItemOfAFullSafeCanBeReplacedUntilTheEntriesRunOut() throws {
        try withSmallSafe(holding: stock) { couple throws in
            // Each version leaves one entry, and the newest has a record too.
            couple.ana.capacity = Capacity(items: 3, entries: 8)
            try couple.visit { visit throws in
                for size in 1...3 {
                    try visit.add("new-\(size)", as: "a-100", replacing: visit.item("a-100"))
                    try visit.sync()
                }
                #expect(code { try visit.add("new-4", as: "a-100", replacing: visit.item("a-100")) } == "limit")
                #expect(try visit.items().map(\.size) == [3, 200, 300])
            }
        }
    }

    @Test func aReplacementWithNoEntryLeftForItsAlbumChangesNothing() throws {
        try withSmallSafe(holding: stock) { couple throws in
            try couple.visit { visit throws in
                for name in ["a-100", "b-200"] { try visit.file(name, into: "Rome") }
                #expect(code { try visit.add("new-1", as: "a-100", replacing: visit.item("a-100")) } == "limit")
                #expect(try visit.items().map(\.size) == [100, 200, 300])
            }
        }
    }

    /// Records of a removed item, and items whose IDs start as its did, count as removed before they have a row.
    @Test(arguments: [false, true]) func thePartnersRemovalsAreBoundedAndOursAreNot(areRecords: Bool) throws {
        func id(_ number: UInt32) -> ItemID {
            areRecords && number > 0
                ? ItemID(recordOf: 7, kind: RecordKind.listed[0], rank: number << 16)
                : ItemID(high: 7, low: UInt64(number))
        }
        try withSmallSafe(holding: []) { couple throws in
            var removed: UInt32 = 0
            let failure = code {
                try couple.visit { visit throws in
                    while removed < 20 {
                        try visit.contents.remove([id(removed)], announcing: true)
                        try visit.sync()
                        removed += 1
                    }
                }
            }
            #expect(failure == "locked" && removed == 12 && couple.ben.notices.contains("limit"))
            let own = try couple.ben.run { run in
                let store = try run.machine().store
                return try store.items(of: store.state.safes[0].id).remove([id(50)])
            }
            #expect(own.count == 1)
            let new = Host("ben", on: couple.lan)
            new.capacity = couple.ben.capacity
            #expect(try couple.move(couple.ben, to: new).safes().count == 1)
        }
    }

    @Test func anEntryThatIsAnnouncedManyTimesTakesOneLineOfTheLedger() throws {
        try withSmallSafe(holding: []) { couple throws in
            let growth = try couple.ana.run { run in
                let store = try run.machine().store
                let (items, ledger) = (try store.items(of: store.state.safes[0].id), couple.ana.files(in: "/ledger")[0])
                return try [1, 5].map { copies in
                    let before = ledger.node.bytes.count
                    try items.note(Array(repeating: SetEntry(id: .random(), size: 900), count: copies))
                    return ledger.node.bytes.count - before
                }
            }
            #expect(growth[0] > 0 && growth[0] == growth[1])
        }
    }

    @Test func aWalkPastTheLimitIsRefusedWhole() throws {
        try withSmallSafe(holding: stock) { [stock] couple throws in
            try couple.visit { visit throws in
                #expect(code { try visit.addFiles(stock + stock) } == "limit")
                #expect(!couple.ana.notices.contains("duplicate"))
            }
        }
    }

    @Test func bothMayUseUpTheEntriesAtOnceAndCanStillOpenAndRemove() throws {
        try withSmallSafe(holding: []) { couple throws in
            try couple.atOnce { visit, isAna in
                let names = (1...6).map { "\(isAna ? "ana" : "ben")-\($0)" }
                for name in names[..<3] {
                    try visit.addBlindly(name)
                    try visit.removeBlindly([visit.item(name)])
                }
                for name in names[3...] { try visit.addBlindly(name) }
            }
            #expect(try couple.names().count == 6)
            try couple.visit { visit throws in
                for name in ["ana-4", "ana-5", "ana-6", "ben-4"] { try visit.remove(name) }
                #expect(code { try visit.add("more-1") } == "limit")
            }
            #expect(try couple.names() == ["ben-5", "ben-6"])
        }
    }

    @Test(arguments: [false, true]) func aPartnerWhoIgnoresTheLimitsIsCutOffAtTwiceThem(removes: Bool) throws {
        try withSmallSafe(holding: []) { couple throws in
            couple.ana.capacity = .standard
            var added = 0
            let failure = code {
                try couple.visit { visit throws in
                    for size in 1...20 {
                        try visit.add("a-\(size)")
                        try visit.sync()
                        added += 1
                        if removes { try visit.remove("a-\(size)") }
                    }
                }
            }
            #expect(failure == "locked" && couple.ben.notices.contains("limit"))
            #expect(added == (removes ? 12 : 6))
        }
    }
}
