import PairSafeCrypto
import PairSafeStore
import Testing

@testable import PairSafe

private let arranged = ["Rome/a-100 Best"]

private func withArrangedItem(_ body: @escaping (Couple, ItemID) throws -> Void) throws {
    try withCouple(items: ["a-100"]) { couple in
        try couple.visit { visit throws in
            try visit.file("a-100", into: "Best")
            try visit.rename("a-100", to: "Rome/a-100")
        }
        try body(couple, ItemID(hex: couple.ana.run { try $0.heldItems() }.first!)!)
    }
}

@Suite struct StrayFileTests {
    enum Setting: CaseIterable { case plain, lostLedger, adoptedByRelease1 }

    private func prepare(_ junk: ItemID, on host: Host, for setting: Setting) throws {
        if setting == .adoptedByRelease1 { try host.adopt(junk) }
        if setting == .lostLedger { host.files(in: "/ledger")[0].node.bytes = [] }
    }

    @Test(arguments: Setting.allCases) func onlyTheJunkGoes(_ setting: Setting) throws {
        try withArrangedItem { couple, item throws in
            let junk = try couple.ana.plantTwin(of: item)
            try prepare(junk, on: couple.ana, for: setting)
            try couple.visit { visit throws in
                try visit.sync()
                try visit.remove("damaged/\(junk.hex)")
            }
            #expect(try couple.edits() == arranged)
            #expect((couple.ana.files(in: junk.hex) + couple.ben.files(in: junk.hex)).isEmpty)
        }
    }

    @Test(arguments: Setting.allCases) func aClosedRemovalTakesTheJunkOrNothing(_ setting: Setting) throws {
        try withArrangedItem { couple, item throws in
            let junk = try couple.ana.plantTwin(of: item)
            try prepare(junk, on: couple.ana, for: setting)
            let failure = code { try couple.ana.removeWhileClosed([junk.hex]) }
            #expect(failure == (setting == .adoptedByRelease1 ? "ambiguous-item" : nil))
            try couple.syncClosed()
            #expect(try couple.names { !$0.isDamaged } == ["Rome/a-100"])
        }
    }

    @Test(arguments: Setting.allCases) func aJunkRecordDisplacesNothing(_ setting: Setting) throws {
        try withArrangedItem { couple, item throws in
            let junk = try [RecordKind.name, .albums(by: .initiator), .albums(by: .responder)].map {
                try couple.ana.plantRecord($0, of: item)
            }
            for id in junk { try prepare(id, on: couple.ana, for: setting) }
            try couple.syncClosed()
            #expect(try couple.edits() == arranged && couple.ana.notices.contains("stray"))
            #expect(junk.allSatisfy { couple.ana.files(in: $0.hex).isEmpty })
        }
    }

    @Test func aPartnerWhoOffersAJunkRecordIsMended() throws {
        try withArrangedItem { couple, item throws in
            try couple.visit { visit throws in
                let junk = try couple.ana.plantRecord(.name, of: item)
                try StrayFiles(of: visit.store).adopt([junk])
                visit.contents.announce(visit.contents.look(\.entries).filter { $0.id == junk })
            }
            #expect(try couple.ben.notices.contains("stray") && couple.edits() == arranged)
        }
    }

    @Test func aDamagedItemStaysIfThereIsNoRoomForThePartnersCopy() throws {
        try withArrangedItem { couple, item throws in
            couple.ana.files(in: "/items/")[0].node.bytes[40] ^= 1
            couple.ana.drive.freeBytes = Limits.diskMargin
            try couple.visit { visit in #expect(code { try visit.remove("damaged/\(item.hex)") } == "disk-full") }
            #expect(couple.ben.files(in: "/items/").count == 1)
        }
    }

    @Test func removingADamagedItemSparesThePartnersGoodCopy() throws {
        try withArrangedItem { couple, item throws in
            couple.ana.files(in: "/items/")[0].node.bytes[40] ^= 1
            try couple.visit { visit in #expect(code { try visit.remove("damaged/\(item.hex)") } == "mended") }
            #expect(try couple.edits() == arranged)
            for host in [couple.ana, couple.ben] { host.files(in: "/items/")[0].node.bytes[40] ^= 1 }
            try couple.visit { try $0.remove("damaged/\(item.hex)") }
            #expect(try couple.names().isEmpty)
        }
    }
}
