import PairSafeProtocol
import PairSafeStore

/// An open safe, with blocking calls. It only joins the parts, each of which owns its state.
final class SafeSession: Sendable {
    typealias DropAcceptor = @Sendable (SafeSession, Inbox, [InboxExchange.Accepted]) -> Void

    let context: SessionContext
    let permissions: Permissions
    let inbox: OpenInbox
    let synchroniser: Synchroniser
    let rekeyer: Rekeyer
    let looks: LookRelay

    var life: SessionLife { context.life }

    init(
        _ context: SessionContext, drops: (store: Inbox?, exchange: InboxExchange), idleLimit: Duration?,
        acceptDrops: @escaping DropAcceptor
    ) {
        let (life, items, questions) = (context.life, context.items, PartnerQuestions(context))
        self.context = context
        inbox = OpenInbox(context, store: drops.store, exchange: drops.exchange, questions: questions)
        permissions = Permissions(context, inbox: inbox, questions: questions)
        synchroniser = Synchroniser(context, inbox: inbox)
        rekeyer = Rekeyer(context, permissions: permissions, inbox: inbox)
        looks = LookRelay(context)
        let parts = PartFetcher(context, permissions: permissions)

        items.log.noteOpening(telling: context.person)
        try? items.unfinishedAdds.report()
        context.keys.connect(to: parts)
        inbox.whenAccepted { acceptDrops(self, $0, $1) }
        context.connection.whenEnded { life.lock(because: $0.lockReason) }
        context.scheduler.spawn("listen") {
            MessageLoop(session: self, parts: parts).run()
            items.log.mark()
            life.stopListening()
        }
        inbox.ask()
        if let idleLimit {
            life.idleness.watch(limit: idleLimit, warningAlso: context.connection) { life.lock(because: .idle) }
        }
    }

    func items() throws -> [Item] { try whileOpen { $0.items() } }
    func items(_ queries: [ItemQuery]) throws -> [Item] { try whileOpen { $0.items(queries) } }
    func trashedItems() throws -> [TrashedItem] { try whileOpen { $0.trashedItems(on: context.scheduler.date) } }

    var arrivingItems: Int { context.items.look { $0.itemRows.count(.noted) + $0.itemRows.count(.missing) } }

    func status() throws -> SafeStatus {
        let ((count, bytes), rules) = (try whileOpen(\.totals), permissions.rules)
        var options = SafeOptions(context.safe.rules)
        (options.allowsExport, options.isNearby) = (rules.allowsExport, permissions.nearby.isOn)
        return SafeStatus(
            items: count, bytes: bytes, toReceive: arrivingItems, toSend: context.items.sharing.itemCount,
            options: options,
            readLimit: rules.readLimit.map(Int.init), epoch: Int(context.keys.epochs.current),
            roundTrip: context.connection.roundTrip, lackOfPostQuantum: context.lackOfPostQuantum)
    }

    /// A lock empties the catalog, so the check comes after the look.
    private func whileOpen<Value>(_ look: (Catalog) -> Value) throws -> Value {
        let value = look(context.items.catalog)
        try context.keys.checkOpen()
        return value
    }
}
