import PairSafeCrypto
import PairSafeStore
import Testing

@testable import PairSafe

extension SafeSession {
    func rename(_ name: String, to newName: String) throws {
        _ = try rename([(item(name), Array(newName.utf8))], cancellation: Cancellation())
    }

    func file(_ name: String, into added: String? = nil, outOf removed: String? = nil) throws {
        _ = try file(
            [item(name)], into: added.map { Array($0.utf8) }, outOf: removed.map { Array($0.utf8) },
            cancellation: Cancellation())
    }

    /// Each name with its albums, and then what is in the trash.
    func edits() throws -> [String] {
        try items().map { ([$0.name] + $0.albums).map(readable).joined(separator: " ") }
            + trashedItems().map { "trash: " + readable($0.item.name) }
    }

    /// Writes a record as a modified program might.
    fileprivate func forge(_ payload: [UInt8], kind: UInt8, rank: UInt32 = 1 << 16, of item: ItemID) throws {
        let id = ItemID(recordOf: item.high, kind: RecordKind(rawValue: kind), rank: rank)
        let staged = try store.stage(SealedRecord(payload, id: id, item: item, epoch: 0, keys: keys))
        contents.announce(try store.commit([staged]))
    }

    fileprivate func id(_ name: String) throws -> ItemID { try #require(ItemID(hex: item(name).id)) }
}

extension Couple {
    /// What both see once they have synced.
    func edits() throws -> [String] {
        var seen: [[String]] = []
        try atOnce { _, _ in
        } then: {
            seen.append(try $0.edits())
        }
        try require(seen[0] == seen[1], "they see \(seen)")
        return seen[0]
    }

    fileprivate var recordCounts: [Int] { [ana, ben].map { $0.files(in: "/records/").count } }
}

@Suite struct RecordTests {
    @Test(arguments: [false, true]) func changesMadeAtOnceAllTakeEffect(isStrict: Bool) throws {
        try withCouple(options: SafeOptions(isStrict: isStrict)) { couple throws in
            try couple.visit { try $0.file("b-5000", into: "Old") }
            try couple.atOnce { visit, isAna in
                try visit.file("a-100", into: isAna ? "Ana's" : "Ben's")
                try visit.file("b-5000", into: isAna ? "New" : nil, outOf: isAna ? nil : "Old")
                try isAna
                    ? visit.rename("a-100", to: "c") : visit.trash([visit.item("b-5000")], cancellation: Cancellation())
            }
            try couple.visit { try $0.restore($0.trashedItems().map(\.item), cancellation: Cancellation()) }
            #expect(try couple.edits() == ["b-5000 New", "c Ana's Ben's"])
        }
    }

    @Test func ofTwoNamesOneWinsAndNamesakesBothStay() throws {
        try withCouple { couple throws in
            try couple.atOnce { try $0.rename("a-100", to: $1 ? "x" : "y") }
            let name = try couple.edits()[1]
            #expect(["x", "y"].contains(name) && couple.recordCounts == [1, 1])
            try couple.atOnce { try $0.rename($1 ? name : "b-5000", to: "same") }
            #expect(try couple.edits() == ["same", "same (2)"])
        }
    }

    @Test func supersededRecordsLeaveNothingBehindAndNeverReturn() throws {
        try withCouple(items: ["0"]) { couple throws in
            try couple.visit { try $0.rename("0", to: "1") }
            let old = couple.ben.copy()
            try couple.visit { visit in
                for number in 1..<20 { try visit.rename("\(number)", to: "\(number + 1)") }
                try visit.rekey(cancellation: Cancellation())
                try visit.rename("20", to: "21")
                #expect(visit.contents.look(\.fingerprint).count == 2)
            }
            #expect(couple.recordCounts == [1, 1])
            for (path, node) in old.files(in: "/records/") {
                let (folder, name) = try couple.ben.drive.place(path)
                couple.ben.drive.change((folder, name, node))
            }
            #expect(try couple.edits() == ["21"] && couple.recordCounts == [1, 1])
        }
    }

    @Test func recordsGoWithAnItemThatIsRemovedFromAClosedSafe() throws {
        try withCouple { couple throws in
            let unaware = couple.ben.copy()
            var id = ""
            try couple.visit { visit in
                id = try visit.item("a-100").id
                try visit.contents.records.write([
                    Draft(kind: DerivedKind.text.recordKind, item: visit.id("a-100"), payload: [1])
                ])
                try visit.rename("a-100", to: "c")
            }
            #expect(couple.recordCounts == [2, 2])
            couple.ben = unaware
            _ = try couple.ben.run { run in
                let machine = try run.machine()
                return try machine.remove(ids: [id], from: Machine(machine).safe(named: "holiday"))
            }
            try couple.syncClosed()
            #expect(couple.recordCounts == [0, 0])
            #expect(try couple.edits() == ["b-5000"])
        }
    }

    @Test func aClosedSafeFetchesARecordThatItLost() throws {
        try withCouple { couple throws in
            try couple.visit { try $0.rename("a-100", to: "c") }
            let (folder, name) = try couple.ben.drive.place(couple.ben.files(in: "/records/")[0].path)
            couple.ben.drive.change((folder, name, nil))
            try couple.syncClosed()
            #expect(couple.recordCounts == [1, 1])
        }
    }

    @Test func aRottenRecordIsMendedOrGivenUp() throws {
        try withCouple { couple throws in
            try couple.visit { try $0.rename("a-100", to: "c") }
            couple.ana.files(in: "/records/")[0].node.bytes[100] ^= 1
            #expect(try couple.edits() == ["b-5000", "c"] && couple.ana.notices.contains("stray"))
            try couple.visit { visit in
                couple.ana.files(in: "/records/")[0].node.bytes[100] ^= 1
                let report = try visit.verify(repair: true, cancellation: Cancellation())
                #expect(try report.checked == 2 && report.repaired == 1 && visit.edits() == ["b-5000", "c"])
            }
            var damaged: [Int] = []
            try couple.atOnce { visit, isAna in
                (isAna ? couple.ana : couple.ben).files(in: "/records/")[0].node.bytes[100] ^= 1
                damaged.append(try visit.verify(repair: true, cancellation: Cancellation()).damaged)
            }
            #expect(damaged == [1, 1] && couple.recordCounts == [0, 0])
            try couple.visit { visit throws in
                #expect(try visit.verify(repair: false, cancellation: Cancellation()).damaged == 0)
            }
        }
    }

    @Test func nobodyHasTheLastWordByAHugeCounter() throws {
        try withCouple { couple throws in
            try couple.visit { try $0.forge(Array("mine".utf8), kind: 1, rank: .max, of: $0.id("a-100")) }
            #expect(try couple.edits() == ["b-5000", "mine"])
            try couple.atOnce { visit, isAna in if !isAna { try visit.rename("mine", to: "ours") } }
            #expect(try couple.edits() == ["b-5000", "ours"] && couple.recordCounts == [1, 1])
        }
    }

    @Test func strangeRecordsAreCarriedAndDoNoHarm() throws {
        try withCouple(items: ["a-1", "b-1", "c-1"]) { couple throws in
            try couple.visit { visit in
                let (first, second, third) = (try visit.id("a-1"), try visit.id("b-1"), try visit.id("c-1"))
                for kind: UInt8 in [0, 77, 255] { try visit.forge([1, 2, 3], kind: kind, of: first) }
                for kind: UInt8 in [2, 3, 4] {
                    try visit.forge([0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 46, 46, 0, 0], kind: kind, of: first)
                }
                try visit.forge([UInt8](repeating: 65, count: 5_000), kind: 1, of: first)
                try visit.forge(Array("/../x\0/./".utf8), kind: 1, of: second)
                try visit.forge([UInt8](repeating: 65, count: 70_000), kind: 1, of: third)
                try visit.forge([1], kind: 2, of: .random())
            }
            #expect(try couple.edits() == ["_../x_/_.", "a-1", "c-1"] && couple.recordCounts == [9, 9])
            try couple.visit { try $0.file("a-1", into: "Best") }
            #expect(try couple.edits().contains("a-1 Best"))
        }
    }

    @Test func aLargeSafeOpensFromItsIndex() throws {
        try withCouple(items: (0..<250).map { "\($0)-0" }) { couple throws in
            try couple.visit { visit in
                let items = try visit.items()
                _ = try visit.file(items, into: [66], outOf: nil, cancellation: Cancellation())
                _ = try visit.rename(items.map { ($0, [120, 47] + $0.name) }, cancellation: Cancellation())
                try visit.trash(items, cancellation: Cancellation())
            }
            try couple.visit { _ in }
            for (_, node) in couple.ana.files(in: "/records/") { node.bytes[100] ^= 1 }
            try couple.visit { visit throws in
                #expect(try visit.trashedItems().count { $0.item.name[0] == 120 && $0.item.albums == [[66]] } == 250)
            }
        }
    }

    @Test func aRecordOfNoItemTakesNoMemoryAndARepairRemovesIt() throws {
        try withCouple { couple throws in
            try couple.visit { visit in
                let nobody = ItemID.random()
                for kind: UInt8 in [1, 77] { try visit.forge([65], kind: kind, of: nobody) }
                #expect(visit.contents.catalog.look { $0.edits.name(of: nobody) } == nil)
                try visit.rename("a-100", to: "c")
                try visit.sync()
                #expect(couple.recordCounts == [3, 3])
                _ = try visit.verify(repair: true, cancellation: Cancellation())
            }
            #expect(try couple.edits() == ["b-5000", "c"] && couple.recordCounts == [1, 1])
        }
    }

    @Test func anOversizeRecordIsNeverFetched() throws {
        try withCouple { couple throws in
            var id = ItemID.none
            try couple.visit { visit in
                id = ItemID(recordOf: try visit.id("a-100").high, kind: .name, rank: 1)
                visit.connection.send(.entries([SetEntry(id: id, size: SealedRecord.largestFile + 1)]))
            }
            try couple.atOnce { visit, _ in #expect(visit.contents.look { $0.standing(of: id) } == nil) }
        }
    }

    @Test func theRemovalOfATwinRemovesTheItemVisibly() throws {
        try withCouple { couple throws in
            try couple.visit { visit in
                let twin = ItemID(high: try visit.id("a-100").high, low: 1)
                visit.connection.send(.entries([SetEntry(removing: twin)]))
                couple.world.pass(.milliseconds(200))
                #expect(couple.ben.notices.contains("removed"))
                try visit.contents.remove([twin], announcing: true)
            }
            #expect(try couple.edits() == ["b-5000"])
        }
    }

    @Test func whatWasRemovedInAdvanceIsNotReportedAsDone() throws {
        try withCouple { couple throws in
            try couple.visit { visit in
                var listing = ItemMetadata(
                    name: [65], size: 0, modifiedSeconds: 0, modifiedNanoseconds: 0, added: 0, adder: .initiator)
                let entry = try ItemWriter(store: visit.store, keys: visit.keys).stage(stream: &listing) { _ in
                    0
                }
                try visit.contents.remove([ItemID(high: entry.id.high, low: 1)], announcing: true)
                #expect(throws: PairSafeError.self) { try visit.contents.commitAdded([(entry, listing)]) }
            }
        }
    }

    @Test func theTrashKeepsAnItemWhoseRestoringIsOnItsWay() throws {
        try withCouple { couple throws in
            try couple.visit { visit in
                let (items, high) = (try visit.items(), try visit.id("a-100").high)
                try visit.trash(items, cancellation: Cancellation())
                try visit.store.note([
                    SetEntry(id: ItemID(recordOf: high, kind: .trash, rank: 2 << 16), size: 400)
                ])
                #expect(try visit.emptyTrash(of: items, cancellation: Cancellation()) == 1)
            }
            #expect(try couple.edits() == ["trash: a-100"])
        }
    }
}
