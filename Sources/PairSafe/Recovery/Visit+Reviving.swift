import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// A removed ID never returns. A backup's copy is decrypted and added as a new item, if both agree.
extension Visit {
    private typealias Candidate = (read: PartRequest.Read, listing: Listing)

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
                attendant.notice("not-restored", "\(error.message) The backup still holds the removed items.")
            }
            try contents.items.discardAllRecovered()
            return report
        }
    }

    func revivalQuestion(about ids: [ItemID]) -> Question {
        let named = (try? contents.log.firstNames(of: Self.unnamed(ids.prefix(Request.mostItemsNamed)))) ?? []
        let names = listed(named.map { readable($0.name) }, of: ids.count)
        let text = "\(partner) wants to read removed items from a backup, and add them again: \(names). "
        return Question(.restore, text + Self.allow(ids.count), isPartnersRequest: true)
    }

    /// What to call removed items of which the log has no name.
    static func unnamed(_ ids: some Sequence<ItemID>) -> [Logbook.Named] {
        ids.map { ($0, Array("item \($0.hex)".utf8)) }
    }

    private func recoveredCandidates() throws -> [Candidate] {
        let removed = try contents.items.recoveredIDs().filter { id in
            contents.items.look { $0.standing(of: id) } == .removed
        }
        return try removed.compactMap { id -> Candidate? in
            var candidate: Candidate?
            _ = try survivesReading {
                let reader = try recoveredReader(of: id)
                candidate = (PartRequest.Read(id: id, epoch: reader.epoch), reader.listing)
            }
            return candidate
        }
        .sorted { $0.listing.name.precedes($1.listing.name) }
    }

    private func recoveredReader(of id: ItemID) throws -> ItemReader {
        try ItemReader(id, file: contents.items.openRecovered(id), keys: keys)
    }

    private func revive(_ candidates: [Candidate], report: inout AddReport, during call: Call) throws {
        guard !candidates.isEmpty else {
            return attendant.notice("not-restored", "None of the backup's items has been removed.")
        }
        let names = candidates.prefix(Request.mostItemsNamed).map { readable($0.listing.name) }
        let text = "Add these removed items from your backup again: \(listed(names, of: candidates.count))?"
        guard try call.ask(Question(.restore, text)) == .yes else {
            throw PairSafeError(.refused, "declined", "Nothing was added.")
        }
        for batch in candidates.pieces(of: PartRequest.mostParts) {
            try request(.revive(batch.map(\.read.id)), during: call)
            if keys.isStrict { try fetchKeys(batch.map(\.read), batch: batch.count, during: call) }
            for candidate in batch { try addAgain(candidate, report: &report, during: call) }
        }
    }

    private func addAgain(_ candidate: Candidate, report: inout AddReport, during call: Call) throws {
        let reader = try recoveredReader(of: candidate.read.id)
        do {
            let added = try add(copyOf: reader, during: call)
            report.added += added.added
            report.bytes += added.bytes
            report.duplicates += added.duplicates
        } catch StoreError.damaged {
            report.skipped += 1
            attendant.noticeSkipped(candidate.listing.name, "the backup's copy is damaged")
        }
        try contents.items.discardRecovered(candidate.read.id)
    }
}
