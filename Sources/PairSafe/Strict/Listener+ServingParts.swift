import PairSafeCrypto
import PairSafeProtocol

/// Gives the partner our parts in a strict safe. Every part of an existing item is logged and shown first.
extension MessageLoop {
    func serveParts(_ request: PartRequest, number: UInt32) throws {
        guard visit.keys.isStrict else { throw ProtocolError.outOfTurn }
        let session = visit.conversation.session
        let granted: [PartRequest.Read?]
        switch request {
        case .add(let epoch, let counters):
            granted = counters.map {
                PartRequest.Read(id: session.newItemID(by: session.role.other, counter: $0), epoch: epoch)
            }
        case .read(let reads, let batch):
            granted = try admit(reads, batch: batch)
        }
        let wrapped = try granted.map { item -> [UInt8]? in
            guard let item, let part = try visit.keys.part(of: item.id, epoch: item.epoch) else { return nil }
            return session.carryKey.wrap(part, header: session.partHeader(item: item.id, by: session.role))
        }
        visit.connection.send(.parts(number, wrapped))
    }

    /// Empty if our person must be asked first. An item that we do not hold is refused: we could not name it.
    /// The exception is a removed one that our person has agreed to have back.
    private func admit(_ reads: [PartRequest.Read], batch: Int) throws -> [PartRequest.Read?] {
        let consent = visit.state.withLock { $0.consent }
        let (held, revived) = visit.contents.items.look { index in
            let revived = consent.grantedRevivals.intersection(reads.map(\.id)).filter {
                index.standing(of: $0) == .removed
            }
            return (reads.map { index.standing(of: $0.id) == .held || revived.contains($0.id) ? $0 : nil }, revived)
        }
        var seen: Set<ItemID> = []
        let fresh = held.compactMap { $0?.id }.filter { !served.contains($0) && seen.insert($0).inserted }
        guard !fresh.isEmpty else { return held }
        let unnamed = fresh.count { !consent.grantedItems.contains($0) && !revived.contains($0) }
        let allowance = Int(consent.readLimit) + consent.grantedReads
        guard unnamed == 0 || spentReads + unnamed + max(batch - reads.count, 0) <= allowance else { return [] }

        let named = try visit.contents.log.firstNames(
            of: visit.contents.catalog.named(fresh.filter { !revived.contains($0) })
                + Revival.unnamed(fresh.filter(revived.contains)))
        try visit.keys.checkOpen()
        guard named.count == fresh.count, (try? visit.contents.log.recordPartnersReads(named)) != nil else {
            return reads.map { _ in nil }
        }
        served.formUnion(fresh)
        spentReads += unnamed
        let names = listed(named.prefix(Request.mostItemsNamed).map { readable($0.name) }, of: named.count)
        visit.person.notice("read", "\(visit.partner) is reading \(names).")
        return held
    }
}
