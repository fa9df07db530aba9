import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

extension MachineCore {
    private static let pauseBetweenTrades: Duration = .seconds(10)
    private static let glance: Duration = .milliseconds(250)

    package func sync(with partner: String?, call: CallContext) throws {
        try occupied {
            let meeting = try PartnerSearch(machine: self, call: call).next(on: self) {
                try store.state.partnersToMeet(named: partner, includingLeaving: true)
            } purpose: { _ in
                .sync
            }
            if let failure = try meeting.trade(isQuiet: false) { throw failure }
        }
    }

    /// Trades whenever a partner is there. The home is held only during a trade, and any other command comes first.
    package func watch(with partner: String?, call: CallContext) throws {
        forgetShareKey()
        let words = WordsBudget()
        let person = RepeatFilter(call.person)
        while true {
            while isHomeHeld { try pause(Self.glance, call: call) }
            if hasMovedAway {
                forgetKeys()
                return call.person.notice(
                    "moved-away", "This machine's safes have moved away, so there is nothing left to sync.")
            }
            if isEnded { try idle(call) }
            let round = Cancellation()
            defer { round.cancel() }
            let inner = CallContext(person: person, cancellation: round, via: call.rendezvous, on: scheduler)
            do {
                try call.cancellation.during {
                    try tradeOnce(with: partner, words: words, call: inner)
                } onCancel: {
                    round.cancel()
                }
            } catch let error as PairSafeError where error.kind == .cancelled || error.code == "not-found" {
                try call.cancellation.check()
                continue
            } catch  where isEnded {
                continue
            }
            try words.check()
            let deadline = scheduler.now + Self.pauseBetweenTrades
            // Another command may bring news, so it cuts the pause short.
            while scheduler.now < deadline && !isHomeHeld { try pause(Self.glance, call: call) }
        }
    }

    private func tradeOnce(with partner: String?, words: WordsBudget, call: CallContext) throws {
        let isTrading = Monitor(false, on: scheduler)
        scheduler.spawn("give way") { [self] in
            while (try? pause(Self.glance, call: call)) != nil {
                let mustYield = isTrading.withLock { $0 ? HomeLock.isWanted(environment.disk) : isHomeHeld }
                if mustYield || isEnded { call.cancellation.cancel() }
            }
        }
        let search = PartnerSearch(machine: self, call: call, words: words)
        let partners = try store.reopened(holding: nil).state.partnersToMeet(named: partner, includingLeaving: true)
        let found = try search.find(on: self, among: partners)
        isTrading.withLock { $0 = true }
        do {
            let lock = try store.home.lock(for: "sync --watch", patience: .zero)
            let machine = MachineCore(
                environment, keys: Keys(identity: try identityKey()), store: try store.reopened(holding: lock))
            try machine.occupy()
            try machine.checkStillLinked(found)
            if let failure = try search.meet(found, on: machine, purpose: { _ in .sync }).trade(isQuiet: true) {
                throw failure
            }
        } catch {
            found.conversation.connection.close()
            try call.cancellation.check()
            guard !isEnded else { return }
            let failure = PairSafeError(explaining: error)
            call.person.notice(failure.code, failure.message)
        }
    }

    /// The links were read without holding the home, and another command may have erased one since.
    private func checkStillLinked(_ found: PeerFinder.Found) throws {
        for (partner, link) in found.links {
            let current = store.state.partner(partner)?.links.first(where: link.isSameLink)
            guard current?.needsWords == link.needsWords else { throw ConnectionEnd.left }
        }
    }

    private var isEnded: Bool { (try? keySlot())?.isVacated == true || hasMovedAway }

    /// Only a move takes the key file along with all that it opens.
    private var hasMovedAway: Bool { (try? store.home.isSetUp()) == false }

    /// Neither an error nor an advertisement may tell that a duress secret has been used.
    private func idle(_ call: CallContext) throws -> Never {
        forgetKeys()
        while true { try pause(Self.pauseBetweenTrades, call: call) }
    }

    private var isHomeHeld: Bool { HomeLock.isHeld(environment.disk) }

    private func pause(_ duration: Duration, call: CallContext) throws {
        _ = try Monitor((), on: scheduler).wait(until: scheduler.now + duration, unless: call.cancellation) {
            _ -> Void? in nil
        }
    }
}
