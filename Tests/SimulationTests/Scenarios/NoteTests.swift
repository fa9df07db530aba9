import PairSafeCrypto
import Testing

@testable import PairSafe

extension SafeSession {
    fileprivate func edit(to text: String, blindly: Bool = false) throws {
        try blindly ? editBlindly(item("note"), to: text) : add(text, as: "note", replacing: item("note"))
    }

    fileprivate func versions() throws -> [String] { try items().map { "\(readable($0.name)): \($0.size)" } }
}

private func withNote(_ body: @escaping (Couple) throws -> Void) throws {
    try withCouple(items: []) { couple in
        try couple.visit { try $0.add("first-10", as: "note") }
        couple.forgetEvents()
        try body(couple)
    }
}

@Suite struct NoteTests {
    @Test(arguments: [false, true]) func thePartnerReadsThatItWasEdited(byRelease1: Bool) throws {
        try withNote { couple throws in
            try couple.visit { visit throws in
                try visit.catchUp()
                couple.lan.delay = .milliseconds(20)
                try visit.edit(to: "second-20", blindly: byRelease1)
            }
            #expect(couple.ben.notices == ["edited"] && couple.ana.notices.isEmpty)
            #expect([couple.ana, couple.ben].map { $0.files(in: "/items/").count } == [1, 1])
        }
    }

    @Test(arguments: [false, true]) func aFullDiskKeepsTheOldVersionUntilThereIsRoom(byRelease1: Bool) throws {
        try withNote { couple throws in
            couple.ben.drive.freeBytes = Limits.diskMargin
            var isEdited = false
            try couple.meet { visit throws in
                try visit.catchUp()
                try visit.edit(to: "second-20", blindly: byRelease1)
                #expect(try visit.versions() == ["note: 20"])
                isEdited = true
            } ben: { visit throws in
                couple.world.pass { isEdited }
                try visit.catchUp()
                #expect(try visit.versions() == ["note: 10"])
                couple.ben.drive.freeBytes = 1 << 30
                try visit.sync()
                #expect(try visit.versions() == ["note: 20"])
            }
        }
    }

    @Test func bothAreToldOfEditsMadeAtOnce() throws {
        try withNote { couple throws in
            try couple.visit { try $0.file("note", into: "Best") }
            try couple.atOnce { try $0.edit(to: $1 ? "anas-20" : "bens-30") }
            #expect(try couple.edits() == ["note Best", "note (2) Best"])
            #expect(
                [couple.ana, couple.ben].allSatisfy {
                    $0.notices.contains("at-once") && !$0.notices.contains("removed")
                })
        }
    }

    @Test func aRenameThatAnEditUndoesIsTold() throws {
        try withNote { couple throws in
            try couple.atOnce { try $1 ? $0.edit(to: "second-20") : $0.rename("note", to: "Old/note") }
            #expect(try couple.edits() == ["note"])
            #expect(couple.ben.messages("edited").first?.contains("lacks a change") == true)
        }
    }

    @Test func aDamagedNewVersionNeitherHidesTheOldNorTakesItAlong() throws {
        try withNote { couple throws in
            let old = couple.ana.files(in: "/items/")[0].path
            couple.ben.drive.freeBytes = Limits.diskMargin
            try couple.meet {
                try $0.edit(to: "second-20")
            } ben: { _ in
            }
            couple.ana.files(in: "/items/").first { $0.path != old }?.node.bytes[60] ^= 1
            couple.ben.drive.freeBytes = 1 << 30
            try couple.visit { visit throws in
                try visit.remove(visit.items().filter(\.isDamaged), cancellation: Cancellation())
                #expect(try visit.versions() == ["note: 10"])
            }
            #expect([couple.ana, couple.ben].map { $0.files(in: "/items/").count } == [1, 1])
        }
    }

    @Test func thePartnerCannotMakeOurLogSayThatWeRemovedAnItem() throws {
        try withNote { couple throws in
            try couple.visit { try $0.add("mine-30") }
            try couple.meet { visit throws in
                couple.world.pass { couple.ana.files(in: "/items/").count == 1 }
                let removals = try visit.contents.log.entries().filter { $0.action == .removed }
                #expect(removals.count == 1 && removals[0].actor != .you)
            } ben: { visit throws in
                let ids = try ["mine-30", "note"].compactMap { ItemID(hex: try visit.item($0).id) }
                try visit.contents.records.write([Draft(kind: .edition, item: ids[0], payload: ids[1].bytes)])
            }
        }
    }

    @Test func removingANoteTakesItsEarlierVersionsAlong() throws {
        try withNote { couple throws in
            couple.ben.drive.freeBytes = Limits.diskMargin
            try couple.visit { visit throws in
                for text in ["second-20", "third-30"] { try visit.edit(to: text) }
                #expect(try visit.status().items == 1 && couple.ana.files(in: "/items/").count == 3)
                try visit.remove("note")
            }
            #expect(try couple.names().isEmpty && couple.ana.files(in: "/items/").isEmpty)
        }
    }
}
