import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// The time that a safe is open: takes commands in order until it locks.
final class PromptLoop: Sendable {
    struct Ending {
        let reason: LockReason
        let allSucceeded: Bool
        /// Set if the safe may open again.
        let wait: PartnerWait?
        /// The command that the lock cut short, if it is to go on then.
        let interrupted: [UInt8]?
    }

    /// How long the news of a lock waits for the running command to say what became of it.
    private static let graceAfterLock: Duration = .seconds(1)

    private let safe: OpenSafe
    private let frontEnd: any FrontEnd
    private let person: FrontEndPerson
    private let exports: RunningExports
    private let backups: PromptBackups
    private let reopener: Reopener?
    /// Decided once, at the lock.
    private let wait: Monitor<PartnerWait??> = Monitor(nil, on: SystemScheduler())
    private let graphics: GraphicsChoice?
    private let locked: Reply<LockReason> = Reply()
    private let wasCancelled: Monitor<Bool> = Monitor(false, on: SystemScheduler())
    private let hasSaidFarewell: Monitor<Bool> = Monitor(false, on: SystemScheduler())
    private let running: Monitor<Task<Bool, Never>?> = Monitor(nil, on: SystemScheduler())

    init(
        safe: OpenSafe, frontEnd: any FrontEnd, person: FrontEndPerson, graphics: GraphicsChoice?,
        backups: PromptBackups, reopener: Reopener?
    ) {
        self.reopener = reopener
        self.backups = backups
        self.graphics = graphics
        self.person = person
        self.safe = safe
        self.frontEnd = frontEnd
        exports = RunningExports(safe: safe, frontEnd: frontEnd)
    }

    func run(takingOver interruptions: Interruptions, resuming earlier: Ending?) async -> Ending {
        interruptions.handle { [self] kind in
            if !(kind == .interrupt && frontEnd.isInteractive && cancelCommand()) { lock() }
            wait.withLock { $0 }??.abandoned.give(())
            if kind == .terminate { (frontEnd as? TerminalFrontEnd)?.stopSwallowingKeys() }
        }
        if Task.isCancelled { lock() }
        // From here on an interruption is a lock, and the visit must get to its end.
        return await Task { await takeCommands(resuming: earlier) }.value
    }

    private func takeCommands(resuming earlier: Ending?) async -> Ending {
        await frontEnd.enter(prompt)
        greet()
        await backups.remind()
        person.noteSafeIsShown()
        // `waitUntilLocked` also waits for the disk, and a slow one must not keep names on the screen.
        safe.whenLocked(lock)
        let itemSearch = ItemSearch(for: safe)
        if frontEnd.isInteractive { itemSearch.workInBackground() }
        let dispatcher = PromptDispatcher(
            safe: safe, frontEnd: frontEnd, exports: exports, backups: backups, itemSearch: itemSearch,
            graphics: graphics,
            locked: locked, lock: lock)
        let settled = Task { noteLock(await safe.waitUntilLocked()) }
        await exports.clearDeadMounts()
        var (allSucceeded, unfinished) = (earlier?.allSucceeded ?? true, earlier?.interrupted)
        if earlier == nil {
            await offer(RemovalCommands(safe: safe, frontEnd: frontEnd).offerToEmptyTrash)
            await offer(UnseenRemovalCommands(safe: safe, frontEnd: frontEnd).offer)
            allSucceeded = await frontEnd.offerRecoveredItems(in: safe)
        } else if let name = unfinished.flatMap({ SplitLine($0).words.first?.text }) {
            frontEnd.show(.notice("resuming", "Going on with \"\(name)\"."))
        }
        while safe.lockReason == nil {
            if unfinished == nil { unfinished = await frontEnd.nextCommand() }
            guard let line = unfinished else { break }
            wasCancelled.withLock { $0 = false }
            let succeeded = await runCancellably { [self] in await perform(line, by: dispatcher) }
            if !succeeded, goesOnAfterReopening(line) { break }
            (allSucceeded, unfinished) = (allSucceeded && succeeded, nil)
        }
        if !frontEnd.isInteractive, await !syncBeforeLeaving() { allSucceeded = false }
        lock()
        let (reason, wait) = (await locked.value() ?? .you, wait.withLock { $0 } ?? nil)
        if wait == nil, !UnrunCommands(frontEnd: frontEnd, interrupted: unfinished).report(after: reason) {
            allSucceeded = false
        }
        sayFarewell(reason)
        await exports.close()
        await settled.value
        return Ending(reason: reason, allSucceeded: allSucceeded, wait: wait, interrupted: unfinished)
    }

    /// Running these again does only what is left. A pipe that `--name` reads cannot be read twice.
    private func goesOnAfterReopening(_ line: [UInt8]) -> Bool {
        guard let reason = safe.lockReason, !wasCancelled.withLock({ $0 }) else { return false }
        noteLock(reason)
        let words = SplitLine(line).words.map(\.text)
        return (wait.withLock { $0 } ?? nil) != nil
            && [.add, .import, .sync, .wait].contains(words.first.flatMap(PromptCommand.init(typed:)))
            && !words.contains { $0.hasPrefix(Option.name.spelling) }
    }

    /// Runs one of the questions of an opening, which Ctrl-C can cancel like a command.
    private func offer(_ body: @escaping @Sendable () async throws -> Void) async {
        _ = await runCancellably { [self] in
            do {
                try await body()
            } catch  where safe.lockReason == nil && !Task.isCancelled {
                frontEnd.show(.error(.describing(error)))
            } catch {}
            return true
        }
    }

    private func runCancellably(_ body: @escaping @Sendable () async -> Bool) async -> Bool {
        defer { running.withLock { $0 = nil } }
        return await running.withLock { running in
            let task = Task(operation: body)
            running = task
            return task
        }.value
    }

    private var prompt: SafePrompt {
        SafePrompt(
            name: safe.name, partner: safe.partner,
            complete: { [safe] line in
                Completion(of: line) {
                    (try? safe.items()) ?? []
                } trashed: {
                    (try? safe.trashedItems().map(\.item)) ?? []
                }
            },
            noteActivity: { [safe] in safe.noteActivity() }, cancelCommand: { [self] in cancelCommand() },
            lock: { [self] in lock() }, isLocked: { [safe] in safe.lockReason != nil })
    }

    private func greet() {
        let event = JSONEvent("opened", ["safe": safe.name, "partner": safe.partner])
        frontEnd.show(Output(event, ["\(safe.name) is open with \(safe.partner)."]))
        if safe.isRekeyAdvised { frontEnd.show(.notice("rekey-advised", safe.rekeyAdvice.joined(separator: " "))) }
        if frontEnd.isInteractive { frontEnd.show(.hint("Type \"help\" for the commands, or \"lock\" to leave.")) }
    }

    private func perform(_ line: [UInt8], by dispatcher: PromptDispatcher) async -> Bool {
        let split = SplitLine(line)
        guard let name = split.words.first?.text else { return true }
        var succeeded = false
        do {
            succeeded = try await dispatcher.perform(try split.checkedWords())
        } catch  where goesOnAfterReopening(line) {
            return false
        } catch {
            frontEnd.show(.error(.describing(error)))
            // The error may name items, so a terminal does not show it once the safe has locked.
            if frontEnd.isInteractive, safe.lockReason != nil, let command = PromptCommand(typed: name) {
                var message = Output.hint("\"\(command.rawValue)\" did not finish before the lock.")
                message.outlivesSafe = true
                frontEnd.show(message)
            }
        }
        if succeeded || !goesOnAfterReopening(line) { frontEnd.show(UnrunCommands.done(name, succeeded)) }
        return succeeded
    }

    /// A lock that cuts this short is no failure: the partner is free to leave.
    private func syncBeforeLeaving() async -> Bool {
        do {
            if safe.lockReason == nil { try await safe.sync() }
        } catch {
            if safe.lockReason != nil { return true }
            frontEnd.show(.error(.describing(error)))
            return false
        }
        return true
    }

    private func sayFarewell(_ reason: LockReason) {
        hasSaidFarewell.withLock { hasSaid in
            if !hasSaid { frontEnd.show(farewell(for: reason)) }
            hasSaid = true
        }
    }

    private func farewell(for reason: LockReason) -> Output {
        let text =
            switch reason {
            case .you: "Locked."
            case .partnerLeft: "Locked: \(safe.partner) \(safe.wasPartnerIdle ? "was idle" : "left")."
            case .partnerSilent: "Locked: \(safe.partner)'s machine went silent."
            case .connectionLost: "Locked: the connection to \(safe.partner) was lost."
            case .idle: "Locked: you were idle."
            }
        let isWaiting = (wait.withLock { $0 } ?? nil) != nil
        let advice: [String] =
            switch (frontEnd.isInteractive, isWaiting) {
            case (true, true):
                ["Waiting two minutes for \(safe.partner). Keys go nowhere; to leave, type Ctrl-C or press Esc."]
            case (true, false) where reason != .you:
                ["Keys go nowhere until you stop typing for five seconds, or press Esc."]
            case (false, true): ["Waiting two minutes for \(safe.partner)."]
            default: []
            }
        var event = JSONEvent("locked", ["reason": reason.rawValue])
        if safe.wasPartnerIdle { event.add("partner_idle", true) }
        if isWaiting { event.add("reopening", true) }
        var message = Output(event, [text] + advice)
        message.outlivesSafe = true
        return message
    }

    private func cancelCommand() -> Bool {
        let task = running.withLock { $0 }
        if task != nil { wasCancelled.withLock { $0 = true } }
        task?.cancel()
        return task != nil
    }

    @Sendable private func lock() {
        safe.lock()
        if let reason = safe.lockReason { noteLock(reason) }
    }

    /// Only the first call counts: a later one could come when the front end shows the reopened safe.
    private func noteLock(_ reason: LockReason) {
        let isFirst = wait.withLock { wait in
            guard case .none = wait else { return false }
            wait = .some(reopener?.isPossible(after: reason) == true ? PartnerWait() : nil)
            frontEnd.expectPartner(wait ?? nil)
            frontEnd.leaveSafe(because: reason)
            return true
        }
        guard isFirst else { return }
        if let wait = wait.withLock({ $0 }) ?? nil {
            Task { [reopener] in if await wait.abandoned.value() != nil { reopener?.giveUp() } }
        }
        locked.give(reason)
        SystemScheduler().spawn("farewell") { [self] in
            SystemScheduler().sleep(for: Self.graceAfterLock)
            if running.withLock({ $0 != nil }) { sayFarewell(reason) }
        }
    }
}
