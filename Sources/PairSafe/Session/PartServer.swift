import PairSafeProtocol

/// Gives the partner our parts in a strict safe. Every part of an existing item is logged and shown first.
struct PartServer {
    let context: SessionContext
    private var session: Session { context.conversation.session }

    func giveNewParts(_ counters: Range<Int>, epoch: UInt32, number: UInt32) throws {
        try send(
            counters.map { PartRequest.Read(id: session.newItemID(by: session.role.other, counter: $0), epoch: epoch) },
            number: number)
    }

    /// `charge` runs if the reads go ahead.
    func give(_ admission: ReadBudget.Admission, number: UInt32, charge: () -> Void) throws {
        let (fresh, revived, items) = (admission.fresh, admission.revived, context.items)
        guard !fresh.isEmpty else { return try send(admission.reads, number: number) }
        let named = try items.log.firstNames(
            of: items.catalog.named(fresh.filter { !revived.contains($0) })
                + KeptCopy.unnamed(fresh.filter(revived.contains)))
        try context.keys.checkOpen()
        guard named.count == fresh.count, (try? items.log.recordPartnersReads(named)) != nil else {
            return try send(admission.reads.map { _ in nil }, number: number)
        }
        charge()
        let names = listed(named.prefix(Request.mostItemsNamed).map { readable($0.name) }, of: named.count)
        context.person.notice(.read, "\(context.partner) is reading \(names).")
        try send(admission.reads, number: number)
    }

    private func send(_ reads: [PartRequest.Read?], number: UInt32) throws {
        let wrapped = try reads.map { read -> [UInt8]? in
            guard let read, let part = try context.keys.epochs.part(of: read.id, epoch: read.epoch) else { return nil }
            return session.carryKey.wrap(part, header: session.partHeader(item: read.id, by: session.role))
        }
        context.connection.send(.parts(number, wrapped))
    }
}
