import PairSafe

/// A safe from its opening until the program leaves it, through any reopenings.
struct Visit {
    let context: Context
    let machine: Machine
    private var frontEnd: any FrontEnd { context.frontEnd }

    /// Wipes the machine's keys: at once, or those that a reopening needs at the end.
    func run(_ opened: OpenSafe) async -> ExitStatus {
        let mayReopen = frontEnd.isInteractive || context.arguments.has(.reopen)
        let reopener = mayReopen ? Reopener(for: opened, on: machine) : nil
        if reopener == nil { machine.close() }
        var (safe, person, earlier): (OpenSafe, FrontEndPerson, PromptLoop.Ending?) = (opened, context.person, nil)
        while true {
            let ending = await PromptLoop(
                safe: safe, frontEnd: frontEnd, person: person, graphics: context.invocation.graphics,
                backups: PromptBackups(safe: safe, machine: machine, context: context), reopener: reopener
            ).run(takingOver: context.interruptions, resuming: earlier)
            if let reopener, let wait = ending.wait {
                person = FrontEndPerson(frontEnd: frontEnd, invocation: context.invocation, wait: wait)
                if let reopened = await reopen(with: reopener, wait: wait, person: person) {
                    (safe, earlier) = (reopened, ending)
                    continue
                }
                _ = UnrunCommands(frontEnd: frontEnd, interrupted: ending.interrupted).report(after: ending.reason)
            }
            machine.close()
            frontEnd.expectPartner(nil)
            await (frontEnd as? TerminalFrontEnd)?.waitUntilTypingHasStopped()
            return ending.reason.isCutOff ? .cutOff : ending.allSucceeded || frontEnd.isInteractive ? .done : .failed
        }
    }

    private func reopen(with reopener: Reopener, wait: PartnerWait, person: FrontEndPerson) async
        -> OpenSafe?
    {
        wait.searchHasBegun.give(())
        let search = Task { [rendezvous, limit = context.invocation.idleLimit] in
            try await reopener.reopen(idleLimit: limit, via: rendezvous, person: person)
        }
        let watcher = Task { if await wait.abandoned.value() != nil { search.cancel() } }
        defer { watcher.cancel() }
        do {
            let safe = try await search.value
            frontEnd.rejoin()
            guard wait.abandoned.isGiven else { return safe }
            safe.lock()
            frontEnd.leaveSafe(because: .you)
        } catch  where !wait.abandoned.isGiven {
            var message = Output.error(.describing(error))
            message.outlivesSafe = true
            frontEnd.show(message)
        } catch {}
        return nil
    }

    /// The partner dials the port that we had, even if it was chosen for us.
    private var rendezvous: Rendezvous {
        var rendezvous = context.invocation.rendezvous
        if case .listen(let address, 0) = rendezvous.route {
            rendezvous.route = .listen(address: address, port: context.person.port ?? 0)
        }
        return rendezvous
    }
}
