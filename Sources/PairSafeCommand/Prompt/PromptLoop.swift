import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// The time that a safe is open: takes commands in order until it locks.
final class PromptLoop: Sendable {
    /// How long the news of a lock waits for the running command to say what became of it.
    private static let graceAfterLock: Duration = .seconds(1)

    private let safe: OpenSafe
    private let frontEnd: any FrontEnd
    private let person: FrontEndPerson
    private let exports: RunningExports
    private let graphics: GraphicsChoice?
    private let locked: Reply<LockReason> = Reply()
    private let hasSaidFarewell: Monitor<Bool> = Monitor(false, on: SystemScheduler())
    private let running: Monitor<Task<Bool, Never>?> = Monitor(nil, on: SystemScheduler())

    init(safe: OpenSafe, frontEnd: any FrontEnd, person: FrontEndPerson, graphics: GraphicsChoice?) {
        self.graphics = graphics
        self.person = person
        self.safe = safe
        self.frontEnd = frontEnd
        exports = RunningExports(safe: safe, frontEnd: frontEnd)
    }

    func run(takingOver interruptions: Interruptions) async -> ExitStatus {
        interruptions.handle { [self] kind in
            if !(kind == .interrupt && frontEnd.isInteractive && cancelCommand()) { lock() }
            if kind == .terminate { (frontEnd as? TerminalFrontEnd)?.stopSwallowingKeys() }
        }
        if Task.isCancelled { lock() }
        // From here on an interruption is a lock, and the visit must get to its end.
        return await Task { await takeCommands() }.value
    }

    private func takeCommands() async -> ExitStatus {
        await frontEnd.enter(prompt)
        greet()
        person.noteSafeIsShown()
        // `waitUntilLocked` also waits for the disk, and a slow one must not keep names on the screen.
        safe.whenLocked(lock)
        let itemSearch = ItemSearch(for: safe)
        if frontEnd.isInteractive { itemSearch.workInBackground() }
        let dispatcher = PromptDispatcher(
            safe: safe, frontEnd: frontEnd, exports: exports, itemSearch: itemSearch, graphics: graphics,
            locked: locked, lock: lock)
        let settled = Task { noteLock(await safe.waitUntilLocked()) }
        await exports.clearDeadMounts()
        await offer(RemovalCommands(safe: safe, frontEnd: frontEnd).offerToEmptyTrash)
        await offer(UnseenRemovalCommands(safe: safe, frontEnd: frontEnd).offer)

        var allSucceeded = await frontEnd.offerRecoveredItems(in: safe)
        while safe.lockReason == nil, let line = await frontEnd.nextCommand() {
            let succeeded = await runCancellably { [self] in await perform(line, by: dispatcher) }

            allSucceeded = allSucceeded && succeeded
        }
        if !frontEnd.isInteractive, await !syncBeforeLeaving() { allSucceeded = false }
        lock()
        let reason = await locked.value() ?? .you
        if !reportUnrunCommands(after: reason) { allSucceeded = false }
        sayFarewell(reason)
        await exports.close()
        await settled.value
        await (frontEnd as? TerminalFrontEnd)?.waitUntilTypingHasStopped()
        return reason.isCutOff ? .cutOff : allSucceeded || frontEnd.isInteractive ? .done : .failed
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
            lock: { [self] in lock() })
    }

    private func greet() {
        let event = JSONEvent("opened", ["safe": safe.name, "partner": safe.partner])
        frontEnd.show(Output(event, ["\(safe.name) is open with \(safe.partner)."]))
        if safe.isRekeyAdvised {
            let advice = "A half has moved. \"rekey\" makes any copy of the old machine's files useless."
            frontEnd.show(.notice("rekey-advised", advice))
        }
        if frontEnd.isInteractive { frontEnd.show(.hint("Type \"help\" for the commands, or \"lock\" to leave.")) }
    }

    private func perform(_ line: [UInt8], by dispatcher: PromptDispatcher) async -> Bool {
        let split = SplitLine(line)
        guard let name = split.words.first?.text else { return true }
        var succeeded = false
        do {
            succeeded = try await dispatcher.perform(try split.checkedWords())
        } catch {
            frontEnd.show(.error(.describing(error)))
            // The error may name items, so a terminal does not show it once the safe has locked.
            if frontEnd.isInteractive, safe.lockReason != nil, let command = PromptCommand(typed: name) {
                var message = Output.hint("\"\(command.rawValue)\" did not finish before the lock.")
                message.outlivesSafe = true
                frontEnd.show(message)
            }
        }
        frontEnd.show(Self.done(name, succeeded))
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

    /// Returns false if the lock kept a command from doing its work.
    private func reportUnrunCommands(after reason: LockReason) -> Bool {
        let names = frontEnd.unrunCommands.compactMap { SplitLine($0).words.first?.text }
        func isFulfilled(_ name: String) -> Bool {
            PromptCommand(typed: name) == .lock || (PromptCommand(typed: name) == .wait && !reason.isCutOff)
        }
        let missed = names.count { !isFulfilled($0) }
        if missed > 0 {
            let text = "The safe locked with \(counted(missed, "command")) still to run."
            frontEnd.show(.error(PairSafeError(.locked(reason), "not-run", text)))
        }
        frontEnd.show(names.map { Self.done($0, isFulfilled($0)) })
        return missed == 0
    }

    private static func done(_ command: String, _ succeeded: Bool) -> Output {
        Output(JSONEvent("done", ["command": command, "ok": succeeded]), [])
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
            case .partnerLeft: "Locked: \(safe.partner) left."
            case .partnerSilent: "Locked: \(safe.partner)'s machine went silent."
            case .connectionLost: "Locked: the connection to \(safe.partner) was lost."
            case .idle: "Locked: you were idle."
            }
        let swallows = frontEnd.isInteractive && reason != .you
        let advice = swallows ? ["Keys go nowhere until you stop typing for five seconds, or press Esc."] : []
        var message = Output(JSONEvent("locked", ["reason": reason.rawValue]), [text] + advice)
        message.outlivesSafe = true
        return message
    }

    private func cancelCommand() -> Bool {
        let task = running.withLock { $0 }
        task?.cancel()
        return task != nil
    }

    @Sendable private func lock() {
        safe.lock()
        if let reason = safe.lockReason { noteLock(reason) }
    }

    private func noteLock(_ reason: LockReason) {
        frontEnd.leaveSafe(because: reason)
        guard !locked.isGiven else { return }
        locked.give(reason)
        SystemScheduler().spawn("farewell") { [self] in
            SystemScheduler().sleep(for: Self.graceAfterLock)
            if running.withLock({ $0 != nil }) { sayFarewell(reason) }
        }
    }
}
