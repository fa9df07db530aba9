import PairSafeBase
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// Opens a safe again without the passphrase, for two minutes after a failed link has locked it. Once that is out of
/// the question it wipes the machine's keys, whatever else the program is busy with.
final class Reopening: Sendable {
    private static let glance: Duration = .milliseconds(250)

    private struct State {
        var session: SafeSession
        var lastGlance: Duration
        /// The process has stood still for as long as locks a safe, as when the machine is suspended.
        var hasSlept: Bool = false
        var lastSeenOpen: Duration
    }

    private let machine: MachineCore
    private let keySlot: KeySlotEditor
    private let state: Monitor<State>
    private let over: Cancellation = Cancellation()

    /// Wipes all keys that this does not need. Nil on a machine with a PIN, which is there to be asked for.
    init?(_ session: SafeSession, on machine: MachineCore) throws {
        let (keySlot, scheduler) = (try machine.keySlot(), machine.scheduler)
        guard try keySlot.note().pins == nil, let safe = machine.store.state.safe(session.context.safe.id) else {
            return nil
        }
        try machine.forgetKeys(butFor: safe)
        (self.machine, self.keySlot) = (machine, keySlot)
        state = Monitor(State(session: session, lastGlance: scheduler.now, lastSeenOpen: scheduler.now), on: scheduler)
        scheduler.spawn("reopening") { [weak self] in
            while self?.isPossible == true { scheduler.sleep(for: Self.glance) }
        }
    }

    /// True while the safe is open, too.
    var isPossible: Bool {
        let (session, now) = (state.withLock { $0.session }, machine.scheduler.now)
        let end = session.context.connection.end
        let isInTime = state.withLock { state in
            state.hasSlept = state.hasSlept || now - state.lastGlance > Timing.presence - Self.glance
            state.lastGlance = max(state.lastGlance, now)
            if end == nil { state.lastSeenOpen = now }
            return !state.hasSlept && now < state.lastSeenOpen + Timing.reopening
        }
        if end != nil, !(isInTime && [.silent, .dropped].contains(end)) { giveUp() }
        return !over.isCancelled
    }

    func giveUp() {
        machine.forgetKeys()
        over.cancel()
    }

    func run(idleLimit: Duration?, call: CallContext) throws -> SafeSession {
        let earlier = state.withLock { $0.session }
        earlier.life.waitForLastMessage()
        if keySlot.isVacated { giveUp() }
        while isPossible {
            let (person, attempt) = (DistractedPerson(call), Cancellation())
            defer { attempt.cancel() }
            let search = CallContext(person: person, cancellation: attempt, via: call.rendezvous, on: call.scheduler)
            call.scheduler.spawn("give up") { [self] in
                while (try? search.pause(until: call.scheduler.now + Self.glance)) != nil {
                    if keySlot.isVacated { giveUp() }
                    if over.isCancelled { attempt.cancel() }
                }
            }
            let resumption = Resumption(reads: earlier.permissions.reads, person: person)
            do {
                let session = try call.cancellation.during {
                    try SafeOpener(machine: machine, call: search, resumption: resumption)
                        .open(id: earlier.context.safe.id, with: nil, idleLimit: idleLimit)
                } onCancel: {
                    attempt.cancel()
                }
                state.withLock { $0.session = session }
                return session
            } catch  where over.isCancelled || isBreakOff(error) || (error as? PairSafeError)?.cause == .notFound {
                // The link may fail again, and `--timeout` may be shorter than the wait.
                try call.cancellation.check()
            }
        }
        throw PairSafeError(
            .notFound, .notFound,
            (state.withLock { $0.hasSlept } ? "This machine has slept." : "The safe did not open again in time.")
                + " Opening now takes the passphrase.")
    }
}
