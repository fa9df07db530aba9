import PairSafeProtocol

/// Does what `Consent` decides of the partner's requests and changes of rule.
struct PartnerRequests: Sendable {
    private let context: SessionContext
    private let consent: Guarded<Consent>
    private let inbox: OpenInbox
    private let questions: PartnerQuestions
    /// The partner's latest export that our person allowed, as it was logged.
    private let latestExport: Guarded<(number: UInt32, named: [Logbook.Named], more: Int)?>
    private var items: ItemSet { context.items }
    private var refusals: RefusalLog { RefusalLog(items: items) }

    init(_ context: SessionContext, consent: Guarded<Consent>, inbox: OpenInbox, questions: PartnerQuestions) {
        (self.context, self.consent, self.inbox, self.questions) = (context, consent, inbox, questions)
        latestExport = Guarded(nil, by: context.life)
    }

    func handle(_ message: Message) throws {
        let holdings = holdings(for: message)
        for effect in try consent.update({ try $0.receive(message, given: holdings) }) {
            switch effect {
            case .send(let reply), .reads(.send(let reply)):
                // Nobody is asked about these.
                if case .request(_, let request) = message, request.isExport, !consent.look(\.allowsExport) {
                    refusals.note(request, of: .partner, because: .noExport)
                }
                context.connection.send(reply)
            case .ask(let request, let number):
                questions.ask(Question(request, by: context.partner, about: subject(of: request))) {
                    answer(request, number: number, with: $0)
                }
            case .withdrawQuestions:
                questions.withdrawAll()
            case .noteWithdrawal(let number):
                guard let unused = latestExport.update({ $0?.number == number ? $0.take() : nil }) else { continue }
                items.log.noteUnusedExport(of: unused.named, hasMore: unused.more > 0)
            case .exportTurned(let isOn):
                items.log.note(.ruleChanged, by: .partner, about: .exportRule(isOn: isOn))
                try storeRules()
                context.person.notice(.policy, isOn ? "Export is on." : "\(context.partner) turned export off.")
            case .nearbyTurned(let isOn):
                items.log.note(.ruleChanged, by: .partner, about: .nearbyRule(isOn: isOn))
                try storeRules()
                context.person.notice(
                    .policy, isOn ? "\(context.partner) turned the nearby rule on." : "The nearby rule is off.")
            case .reads(.limitSet(let limit)):
                items.log.note(.ruleChanged, by: .partner, about: .readLimit(limit))
                try storeRules()
                context.person.notice(.policy, "\(context.partner) set the limit on reads to \(limit).")
            case .reads(.giveNewParts(let number, let epoch, let counters)):
                try PartServer(context: context).giveNewParts(counters, epoch: epoch, number: number)
            case .reads(.giveParts(let number, let admission)):
                try PartServer(context: context).give(admission, number: number) {
                    consent.update { $0.reads?.charge(admission) }
                }
            }
        }
    }

    /// A rule holds from the moment it changed, even if it cannot be stored. It is read inside the update, so of two
    /// racing changes the later one is what stays on the disk.
    func storeRules() throws {
        context.connection.changes.post(.rules)
        try context.store.update { stored in
            let (allowsExport, limit, nearby) = consent.look { ($0.allowsExport, $0.reads?.limit, $0.nearby) }
            stored.changeSafe(context.safe.id) {
                ($0.rules.allowsExport, $0.rules.readLimit) = (allowsExport, limit ?? $0.rules.readLimit)
                $0.rules.isNearby = nearby?.isOn ?? $0.rules.isNearby
            }
        }
    }

    private func holdings(for message: Message) -> Holdings {
        var holdings = Holdings()
        if case .request(_, .rekey) = message { holdings.isInboxEmpty = inbox.isEmpty }
        guard case let ids = Holdings.ids(in: message), !ids.isEmpty else { return holdings }
        items.look { index in
            holdings.held = Set(ids.filter { index.standing(of: $0) == .held })
            holdings.removed = Set(ids.filter { index.standing(of: $0) == .removed })
        }
        return holdings
    }

    private func answer(_ request: Request, number: UInt32, with answer: Answer?) {
        if answer == .yes { context.life.idleness.noteActivity() }
        let isGranted = consent.update { $0.answer(number, isYes: answer == .yes) }
        if answer != .yes {
            refusals.note(request, of: .partner, because: answer == .no ? .declined : .unanswered)
        } else if !isGranted, request.isExport {
            refusals.note(request, of: .partner, because: .noExport)
        }
        switch request {
        case .mount where isGranted:
            items.log.note(.mounted, by: .partner)
        case .export(let count, _, let first) where isGranted:
            let named = items.catalog.named(first)
            items.log.note(.exported, by: .partner, named, andMore: count - named.count)
            latestExport.update { $0 = (number, named, count - named.count) }
        case .revive(let ids) where answer == .no && context.life.lockReason == nil:
            try? items.unseenRemovals.confirm(ids)
        default:
            break
        }
        context.connection.send(.reply(number, isGranted: isGranted))
    }

    private func subject(of request: Request) -> Question.Subject? {
        func subject(_ named: [Logbook.Named]?, of count: Int, bytes: Int? = nil) -> Question.Subject {
            let members = items.catalog.look { catalog in
                (named ?? []).map { Question.Subject.Member(id: $0.hex, name: $1, size: catalog.listings[$0]?.size) }
            }
            return Question.Subject(members: members, count: count, bytes: bytes)
        }
        return switch request {
        case .export(let count, let bytes, let first): subject(items.catalog.described(first), of: count, bytes: bytes)
        case .read(let count, let first): subject(try? items.log.firstNames(of: items.catalog.named(first)), of: count)
        case .revive(let ids):
            subject(try? items.log.firstNames(of: KeptCopy.unnamed(ids.prefix(Request.mostItemsNamed))), of: ids.count)
        case .mount, .raiseReadLimit, .allowExport, .rekey, .endNearby: nil
        }
    }
}
