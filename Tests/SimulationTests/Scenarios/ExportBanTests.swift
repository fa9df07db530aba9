import Foundation
import Testing

@testable import PairSafe

/// Bans that come at the very start of an export, and at its very end.
@Suite struct ExportBanTests {
    /// In a strict safe the item's key takes a round trip after the yes.
    @Test func aBanWhileTheKeyIsFetchedStartsNothing() throws {
        try withCouple(items: ["empty-0"], options: SafeOptions(isStrict: true)) { couple throws in
            try couple.visit { visit throws in
                couple.lan.delay = .milliseconds(200)
                couple.ben.answer = { _ in
                    couple.world.start("ban") {
                        couple.world.pass(.milliseconds(300))
                        try? visit.setExport(allowed: false, cancellation: Cancellation())
                    }
                    return .yes
                }
                var hasBegun = false
                let failure = code {
                    try visit.export(
                        visit.item("empty-0"), cancellation: Cancellation(), begin: { hasBegun = true },
                        write: { _, _ in })
                }
                #expect(failure == "no-export" && !hasBegun)
            }
        }
    }

    @Test func aBanAfterTheLastWriteLeavesNoFile() throws {
        try withCouple(items: ["a-100"]) { couple throws in
            try couple.visit { visit throws in
                couple.ana.react = { event in
                    guard case .progress(let progress) = event, progress.activity == .exporting else { return }
                    try? visit.setExport(allowed: false, cancellation: Cancellation())
                }
                let left = try withFolder { folder in
                    let failure = code {
                        _ = try visit.export(visit.items(), to: Array(folder.path.utf8), cancellation: Cancellation())
                    }
                    #expect(failure == "no-export")
                }
                #expect(left.isEmpty)
            }
        }
    }
}
