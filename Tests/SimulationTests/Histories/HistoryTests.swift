import Foundation
import Testing

/// `SEEDS=1-100000` widens the search, and `SEEDS=7-7` replays one history.
private let seeds: ClosedRange<Int> = {
    let bounds =
        ProcessInfo.processInfo.environment["SEEDS"]?.split(separator: "-").compactMap { Int($0) } ?? [1, 300]
    return bounds[0]...bounds[1]
}()

@Suite struct HistoryTests {
    @Test(arguments: 0..<2) func nothingIsLostAndNothingReturns(lane: Int) throws {
        for seed in seeds where seed % 2 == lane {
            do {
                try World.run(seed: seed) { try History($0).play() }
            } catch {
                throw Violation("seed \(seed): \(error)")
            }
        }
    }

    @Test(arguments: ["/incoming/", "/items", "/ledger", "state.new", "/half-"])
    func theCheckerNoticesOneMissingFlush(of part: String) {
        #expect(
            isCaught { couple in
                for host in [couple.ana, couple.ben] { host.drive.skipsFlush = { $0.contains(part) } }
            })
    }

    /// Ben says that an item is durable while it is only in his cache. What he adds himself is flushed as usual.
    @Test func theCheckerNoticesAnEarlyAcknowledgement() {
        #expect(
            isCaught { couple in
                couple.ben.drive.skipsFlush = { [world = couple.world] in
                    $0.contains("/incoming/") && world.current?.name == "commit"
                }
            })
    }

    /// What is removed out of sight is deleted too, since keeping it would make up for most of these flaws.
    @Test(arguments: [
        (Habits.Flaws.staleViews, "destroyed on a stale view"), (.blindEdits, "no version of the note"),
        (.trustedTwins, "gone"), (.trustedRecords, "silently undone"),
    ])
    func theCheckerNoticesAMissingSafeguard(flaw: Habits.Flaws, complaint: String) {
        #expect(
            isCaught(flaws: flaw, complainingOf: complaint) { couple in
                for host in [couple.ana, couple.ben] { host.drive.losesRename = { $0.contains("/removed/") } }
            })
    }

    private func isCaught(
        flaws: Habits.Flaws = [], complainingOf complaint: String? = nil, _ sabotage: @escaping (Couple) -> Void
    ) -> Bool {
        (1...1000).contains { seed in
            do {
                try World.run(seed: seed) { try History($0, flaws: flaws, sabotage: sabotage).play() }
                return false
            } catch {
                return complaint.map("\(error)".contains) ?? true
            }
        }
    }
}
