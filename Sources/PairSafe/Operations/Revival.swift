import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// A removed ID never returns. A copy of its file is decrypted and added as a new item, if the partner agrees.
struct Revival: SafeOperation {
    let session: SafeSession
    let call: CallContext

    /// For items that were removed out of our person's sight.
    func bringBack(_ items: [Item]) throws -> AddReport {
        let all = try itemSet.unseenRemovals.copies(of: items)
        var report = AddReport()
        for (id, copy) in all where copy == nil {
            report.skipped += 1
            person.noticeSkipped(CatalogState.damagedName(id), "its file is damaged")
        }
        try add(
            all.compactMap(\.candidate).sorted { $0.name.precedes($1.name) }, from: itemSet.unseenRemovals.reader,
            report: &report)
        return report
    }

    /// Offers a backup's copies of removed items. Nil if there was no `restore --removed`.
    static func offerRecovered(in session: SafeSession, unless cancellation: Cancellation) throws -> AddReport? {
        guard try session.context.items.recoveredCopies.areWaiting else { return nil }
        // Only once the sets are equal do we know all that the partner removed.
        try session.synchroniser.sync(cancellation)
        return try session.life.perform(cancellation) { try Revival(session: session, call: $0).offerRecovered() }
    }

    private func offerRecovered() throws -> AddReport {
        let (recovered, copies) = (itemSet.recoveredCopies, try itemSet.recoveredCopies.copies())
        let first = copies.prefix(Request.mostItemsNamed).map {
            Question.Subject.Member(id: $0.read.id.hex, name: $0.listing.name, size: $0.listing.size)
        }
        let subject = Question.Subject(
            members: first, count: copies.count, bytes: copies.reduce(0) { $0 + $1.listing.size })
        var report = AddReport()
        do {
            if copies.isEmpty {
                person.notice(.notRestored, "None of the backup's items has been removed.")
            } else if try call.ask(Question(recovering: subject)) == .yes {
                try add(copies, from: recovered.reader, report: &report)
            } else {
                throw PairSafeError(.refused, .declined, "Nothing was added.")
            }
        } catch let error as PairSafeError where error.cause == .declined {
            // A lock also answers no, and is nobody's decision.
            try keys.checkOpen()
            person.notice(.notRestored, "\(error.message) The backup still holds the removed items.")
        }
        try recovered.discardAll()
        return report
    }

    private func add(_ copies: [KeptCopy], from open: (ItemID) throws -> ItemReader, report: inout AddReport) throws {
        for batch in copies.pieces(of: PartRequest.mostParts) {
            // Both may keep copies and ask at once, and only one must add them.
            guard case let ours = notYielded(batch), !ours.isEmpty else { continue }
            try session.permissions.whileReviving(ours.map(\.read.id)) {
                do {
                    try session.permissions.request(.revive(ours.map(\.read.id)), during: call)
                } catch let error as PairSafeError where error.kind == .refused && notYielded(ours).isEmpty {
                    return
                }
                let granted = notYielded(ours)
                try keys.fetch(granted.map(\.read), batch: granted.count, during: call)
                var done: [ItemID] = []
                defer { try? itemSet.unseenRemovals.confirm(done) }
                for copy in granted where try addAgain(copy, from: open, report: &report) { done.append(copy.read.id) }
            }
        }
    }

    private func notYielded(_ copies: [KeptCopy]) -> [KeptCopy] {
        let yielded = session.permissions.yieldedRevivals
        return copies.filter { !yielded.contains($0.read.id) }
    }

    /// Returns false if the copy is damaged.
    private func addAgain(_ copy: KeptCopy, from open: (ItemID) throws -> ItemReader, report: inout AddReport) throws
        -> Bool
    {
        do {
            let added = try StreamAdding(session: session, call: call).add(copyOf: open(copy.read.id), named: copy.name)
            { new in
                if copy.quarterTurns != 0 { try itemSet.records.write([Draft(rotating: new, to: copy.quarterTurns)]) }
                guard !copy.albums.isEmpty else { return }
                try itemSet.records.write([
                    Draft(kind: .albums(by: itemSet.side), item: new, payload: AlbumFilings(into: copy.albums).payload)
                ])
            }
            report.include(added)
            try itemSet.recoveredCopies.discard(copy.read.id)
            return true
        } catch StoreError.damaged {
            report.skipped += 1
            person.noticeSkipped(copy.name, "the copy that was kept is damaged")
            return false
        }
    }
}
