import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Offers a backup's copies of removed items, after `restore --removed`.
extension SafeSession {
    private typealias Candidate = Revival.Candidate

    package func offerRecoveredItems(cancellation: Cancellation) throws -> AddReport? {
        guard try contents.items.hasRecovered() else { return nil }
        // Only once the sets are equal do we know all that the partner removed.
        try sync(cancellation: cancellation)
        return try perform(cancellation) { call in
            var report = AddReport()
            do {
                try revive(recoveredCandidates(), report: &report, during: call)
            } catch let error as PairSafeError where error.code == "declined" {
                // A lock also answers no, and is nobody's decision.
                try keys.checkOpen()
                person.notice("not-restored", "\(error.message) The backup still holds the removed items.")
            }
            try contents.items.discardAllRecovered()
            return report
        }
    }

    private func recoveredCandidates() throws -> [Candidate] {
        let removed = try contents.items.recoveredIDs().filter { id in
            contents.items.look { $0.standing(of: id) } == .removed
        }
        return try removed.compactMap { id -> Candidate? in
            var candidate: Candidate?
            _ = try survivesReading {
                candidate = Candidate(id, try ItemReader(id, file: contents.items.openRecovered(id), keys: keys))
            }
            return candidate
        }
        .sorted { $0.listing.name.precedes($1.listing.name) }
    }

    private func revive(_ candidates: [Candidate], report: inout AddReport, during call: CallContext) throws {
        guard !candidates.isEmpty else {
            return person.notice("not-restored", "None of the backup's items has been removed.")
        }
        let names = candidates.prefix(Request.mostItemsNamed).map { readable($0.listing.name) }
        let text = "Add these removed items from your backup again: \(listed(names, of: candidates.count))?"
        guard try call.ask(Question(.restore, text)) == .yes else {
            throw PairSafeError(.refused, "declined", "Nothing was added.")
        }
        try Revival(visit: self, call: call, open: contents.items.openRecovered).add(candidates, report: &report)
    }
}
