import PairSafeCrypto
import Testing

@testable import PairSafe

@Suite struct StaleViewTests {
    @Test(arguments: [false, true]) func aChangeOvertakesBulkInEitherDirection(isFromSender: Bool) throws {
        try withCouple(items: ["Old/a-100"]) { couple throws in
            couple.lan.rate = 100_000
            var (isAdded, isMoved) = (false, false)
            func part(_ visit: SafeSession, moves: Bool) throws {
                couple.world.pass { isAdded }
                couple.world.pass(.seconds(1))
                if moves {
                    try visit.rename("Old/a-100", to: "a-100")
                    isMoved = true
                    return
                }
                couple.world.pass { isMoved }
                try visit.catchUp()
                #expect(try visit.names().contains("a-100"))
                #expect(couple.ben.files(in: "/items/").count == 1)
            }
            try couple.meet { visit throws in
                try visit.add("film-1000000")
                isAdded = true
                try part(visit, moves: isFromSender)
            } ben: {
                try part($0, moves: !isFromSender)
            }
        }
    }

    @Test func askingForALittleAtATimeKeepsAFarLinkBusy() throws {
        try withCouple(items: []) { couple throws in
            (couple.lan.rate, couple.lan.delay) = (400_000, .milliseconds(100))
            try couple.visit { visit throws in
                let start = couple.world.now
                try visit.add("film-4000000")
                try visit.sync()
                #expect(couple.world.now - start < .seconds(13))
            }
            let sending = couple.ana.events.compactMap { event -> TransferProgress? in
                if case .progress(let progress) = event { progress } else { nil }
            }.filter { $0.activity == .sending }
            #expect(sending.count > 10 && sending.allSatisfy { $0.items == 1 && $0.total >= 4_000_000 })
        }
    }

    @Test func anItemThatWasMovedAfterItWasChosenStays() throws {
        try withCouple { couple throws in
            var (isChosen, isMoved) = (false, false)
            try couple.meet { visit throws in
                couple.world.pass { isChosen }
                try visit.rename("a-100", to: "Keep/a-100")
                isMoved = true
            } ben: { visit throws in
                let chosen = try visit.items()
                isChosen = true
                couple.world.pass { isMoved }
                #expect(code { try visit.remove(chosen, cancellation: Cancellation()) } == "changed")
            }
            #expect(try couple.names() == ["Keep/a-100", "b-5000"])
        }
    }

    @Test func aChangeThatAFullDiskKeepsOutStillProtectsItsItem() throws {
        try withCouple { couple throws in
            couple.ben.drive.freeBytes = Limits.diskMargin
            var isMoved = false
            try couple.meet { visit throws in
                try visit.rename("a-100", to: "Keep/a-100")
                isMoved = true
            } ben: { visit throws in
                couple.world.pass { isMoved }
                #expect(code { try visit.remove("a-100") } == "changed")
                try visit.remove("b-5000")
            }
        }
    }

    @Test(arguments: [false, true]) func aRestoredItemOutlivesTheEmptyingOfTheTrash(isBlind: Bool) throws {
        try withCouple { couple throws in
            try couple.visit { try $0.trash([$0.item("a-100")], cancellation: Cancellation()) }
            let unaware = couple.ben.copy()
            try couple.visit { try $0.restore($0.trashedItems().map(\.item), cancellation: Cancellation()) }
            couple.ben = unaware
            try couple.meet { visit throws in
                couple.world.pass(.seconds(1))
                #expect(try visit.bringBack().added == (isBlind ? 1 : 0))
            } ben: { visit throws in
                let trashed = try visit.trashedItems().map(\.item)
                if isBlind { return try visit.removeBlindly(trashed) }
                #expect(try visit.emptyTrash(of: trashed, cancellation: Cancellation()) == 0)
            }
            #expect(try couple.names() == ["a-100", "b-5000"])
        }
    }

    @Test func aRemovalThatCrossesAChangeCanBeUndone() throws {
        try withCouple { couple throws in
            try couple.atOnce { visit, isAna in
                try isAna ? visit.rename("a-100", to: "Keep/a-100") : visit.remove("a-100")
            }
            #expect(couple.ana.messages("removed-unseen").first?.contains("Keep/a-100") == true)
            try couple.visit { try $0.bringBack() }
            #expect(try couple.names() == ["Keep/a-100", "b-5000"])
        }
    }

    @Test func whoseNameLosesIsTold() throws {
        try withCouple { couple throws in
            try couple.atOnce { try $0.rename("a-100", to: $1 ? "x" : "y") }
            let hasAnaWon = try couple.edits().contains("x")
            #expect([couple.ana, couple.ben].map { $0.notices.contains("overruled") } == [!hasAnaWon, hasAnaWon])
        }
    }
}
