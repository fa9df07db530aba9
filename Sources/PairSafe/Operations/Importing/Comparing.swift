import PairSafeBase
import PairSafeStore

/// Reads the items that a file may be a copy of. Where the partner sees reads, it reads none without our person's yes:
/// the partner could otherwise add a guess at one of our files, and see whether that file is left out.
struct Comparing: SafeOperation {
    let session: SafeSession
    let call: CallContext

    /// For a safe whose reads are seen. Whoever an item claims to be from, the partner may have made it.
    func offerToRead(for sources: [SourceWalk.Source], asking judge: (any BlockingPerson)?, known: inout KnownContent)
        throws
    {
        guard keys.readsAreSeen, let judge else { return }
        let explained = Set(sources.compactMap { known.lookalike($0.stampOfItem) })
        let sizes = Set(sources.filter { known.lookalike($0.stampOfItem) == nil }.map(\.size)).sorted()
        let items = sizes.flatMap { size in
            known.unreadItems(ofSize: size).filter { !explained.contains($0) }.map { (id: $0, size: size) }
        }
        guard !items.isEmpty else { return }
        let names = listed(itemSet.catalog.names(of: items.prefix(3).map(\.id)).map(readable), of: items.count)
        let text =
            "Some of your files may be in the safe already, as \(names). \(partner) sees each read. "
            + "After a no, the files are imported all the same. Read \(counted(items.count, "item")) to compare?"
        let asking = CallContext(
            person: judge, cancellation: call.cancellation, via: call.rendezvous, on: call.scheduler)
        switch try asking.ask(Question(.read, text)) {
        case .yes: break
        case .no: return
        default: throw PairSafeError(.refused, .noAnswer, "The question was not answered. Nothing was imported.")
        }
        var tally = Tally(.reading, on: meter, items: items.count, total: items.reduce(0) { $0 + $1.size })
        defer { tally.finish() }
        let ids = items.map(\.id)
        for (index, item) in items.enumerated() {
            try files.prepareReading(ids, at: index, during: call)
            try read(item.id, size: item.size, known: &known)
            tally.advance(by: item.size)
        }
    }

    /// Reads only where reads are not seen.
    func readItems(like content: ContentMark, known: inout KnownContent) throws {
        guard !keys.readsAreSeen else { return }
        for id in known.unreadItems(ofSize: content.size) + known.unconfirmedItems(with: content) {
            try read(id, size: content.size, known: &known)
        }
    }

    private func read(_ id: ItemID, size: Int, known: inout KnownContent) throws {
        do {
            let content = try itemSet.importMemory.mark(of: id, withDigest: true) { _ in try call.cancellation.check() }
            known.noteRead(id, size: size, content: content)
        } catch let error as PairSafeError where error.cause == .noPart {
            // The partner does not hold it yet, so it stays unread, and the summary says so.
        }
    }
}
