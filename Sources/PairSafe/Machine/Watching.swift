import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

struct Watching: MachineOperation {
    private static let pauseBetweenTrades: Duration = .seconds(10)
    private static let glance: Duration = .milliseconds(250)

    let machine: MachineCore

    /// Trades whenever a partner is there. The home is held only during a trade, and any other command comes first.
    func run(with partner: String?, call: CallContext) throws {
        machine.forgetShareKey()
        let words = WordsBudget()
        let person = RepeatFilter(call.person)
        while true {
            while isHomeHeld { try call.pause(until: call.scheduler.now + Self.glance) }
            if hasMovedAway {
                machine.forgetKeys()
                return call.person.notice(
                    .movedAway, "This machine's safes have moved away, so there is nothing left to sync.")
            }
            if isEnded { try idle(call) }
            let round = Cancellation()
            defer { round.cancel() }
            let inner = CallContext(person: person, cancellation: round, via: call.rendezvous, on: machine.scheduler)
            do {
                try call.cancellation.during {
                    try tradeOnce(with: partner, words: words, call: inner)
                } onCancel: {
                    round.cancel()
                }
            } catch let error as PairSafeError where error.kind == .cancelled || error.cause == .notFound {
                try call.cancellation.check()
                continue
            } catch  where isEnded {
                continue
            }
            try words.check()
            let deadline = machine.scheduler.now + Self.pauseBetweenTrades
            // Another command may bring news, so it cuts the pause short.
            while machine.scheduler.now < deadline && !isHomeHeld {
                try call.pause(until: call.scheduler.now + Self.glance)
            }
        }
    }

    private func tradeOnce(with partner: String?, words: WordsBudget, call: CallContext) throws {
        let isTrading = Monitor(false, on: machine.scheduler)
        machine.scheduler.spawn("give way") { [self] in
            while (try? call.pause(until: call.scheduler.now + Self.glance)) != nil {
                let mustYield = isTrading.withLock { $0 ? HomeLock.isWanted(machine.environment.disk) : isHomeHeld }
                if mustYield || isEnded { call.cancellation.cancel() }
            }
        }
        let search = PartnerSearch(machine: machine, call: call, words: words)
        let partners = try store.reopened(holding: nil).state.partnersToMeet(named: partner, includingLeaving: true)
        let found = try search.find(on: machine, among: partners)
        isTrading.withLock { $0 = true }
        do {
            let lock = try store.home.lock(for: "sync --watch", patience: .zero)
            let holder = MachineCore(
                machine.environment, keys: MachineCore.Keys(identity: try machine.identityKey()),
                store: try store.reopened(holding: lock))
            try holder.occupy()
            try checkStillLinked(found, in: holder.store)
            let meeting = try search.meet(found, on: holder) { _ in .sync }
            if let failure = try ClosedTrade(meeting: meeting, isQuiet: true).run() {
                throw failure
            }
        } catch {
            found.conversation.connection.close()
            try call.cancellation.check()
            guard !isEnded else { return }
            let failure = PairSafeError(explaining: error)
            call.person.notice(failure)
        }
    }

    /// The links were read without holding the home, and another command may have erased one since.
    private func checkStillLinked(_ found: PeerFinder.Found, in store: MachineStore) throws {
        for known in found.links {
            let current = store.state.partner(known.partner)?.links.first(where: known.link.isSameLink)
            guard current?.needsWords == known.link.needsWords else { throw ConnectionEnd.left }
        }
    }

    private var isEnded: Bool { (try? machine.keySlot())?.isVacated == true || hasMovedAway }

    /// Only a move takes the key file along with all that it opens.
    private var hasMovedAway: Bool { (try? store.home.isSetUp()) == false }

    /// Neither an error nor an advertisement may tell that a duress secret has been used.
    private func idle(_ call: CallContext) throws -> Never {
        machine.forgetKeys()
        while true { try call.pause(until: call.scheduler.now + Self.pauseBetweenTrades) }
    }

    private var isHomeHeld: Bool { HomeLock.isHeld(machine.environment.disk) }

}
