import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// A removed ID never returns. A copy of its file is decrypted and added as a new item, if the partner agrees.
struct Revival {
    struct Candidate {
        let read: PartRequest.Read
        let listing: ItemMetadata
        let name: [UInt8]
        let albums: [[UInt8]]

        init(_ id: ItemID, _ reader: ItemReader, arrangedAs edits: ItemEdits = ItemEdits()) {
            read = PartRequest.Read(id: id, epoch: reader.epoch)
            listing = reader.listing
            name = edits.name(of: id) ?? ItemName.tamed(listing.name)
            albums = edits.albums(of: id)
        }
    }

    let visit: SafeSession
    let call: CallContext
    let open: (ItemID) throws -> any DiskFile

    private var contents: ItemSet { visit.contents }

    func add(_ candidates: [Candidate], report: inout AddReport) throws {
        for batch in candidates.pieces(of: PartRequest.mostParts) {
            // Both may keep copies and ask at once, and only one must add them.
            let ours = notYielded(batch)
            guard !ours.isEmpty else { continue }
            let ids = ours.map(\.read.id)
            visit.state.withLock { $0.consent.ownRevivals.formUnion(ids) }
            defer { visit.state.withLock { $0.consent.ownRevivals.subtract(ids) } }
            do {
                try visit.request(.revive(ids), during: call)
            } catch let error as PairSafeError where error.kind == .refused && notYielded(ours).isEmpty {
                continue
            }
            let granted = notYielded(ours)
            if visit.keys.isStrict { try visit.fetchKeys(granted.map(\.read), batch: granted.count, during: call) }
            var done: [ItemID] = []
            defer { try? UnseenRemovals(visit).confirm(done) }
            for candidate in granted where try addAgain(candidate, report: &report) { done.append(candidate.read.id) }
        }
    }

    /// What to call removed items of which the log has no name.
    static func unnamed(_ ids: some Sequence<ItemID>) -> [Logbook.Named] {
        ids.map { ($0, Array("item \($0.hex)".utf8)) }
    }

    private func notYielded(_ candidates: [Candidate]) -> [Candidate] {
        let yielded = visit.state.withLock { $0.consent.yieldedRevivals }
        return candidates.filter { !yielded.contains($0.read.id) }
    }

    /// Returns false if the copy is damaged.
    private func addAgain(_ candidate: Candidate, report: inout AddReport) throws -> Bool {
        do {
            let reader = try ItemReader(candidate.read.id, file: open(candidate.read.id), keys: visit.keys)
            let added = try visit.add(copyOf: reader, named: candidate.name, during: call) { new in
                guard !candidate.albums.isEmpty else { return }
                try contents.write([
                    Draft(
                        kind: .albums(by: contents.side), item: new,
                        payload: AlbumFilings(into: candidate.albums).payload)
                ])
            }
            report.added += added.added
            report.bytes += added.bytes
            report.duplicates += added.duplicates
            try contents.items.discardRecovered(candidate.read.id)
            return true
        } catch StoreError.damaged {
            report.skipped += 1
            visit.person.noticeSkipped(candidate.name, "the copy that was kept is damaged")
            return false
        }
    }
}
