/// Lets a safe open again after a failed link. Until the machine is closed, it keeps its identity and that safe's half.
package struct Reopener: Sendable {
    private let machine: Machine
    private let reopening: Reopening

    /// Call in place of `Machine.close`, just after opening. Nil if this machine may not reopen.
    package init?(for safe: OpenSafe, on machine: Machine) {
        guard let reopening = try? Reopening(safe.session, on: machine.core) else { return nil }
        (self.machine, self.reopening) = (machine, reopening)
    }

    package func isPossible(after reason: LockReason) -> Bool {
        if !reason.isCutOff { giveUp() }
        return reopening.isPossible
    }

    /// Wipes the keys at once.
    package func giveUp() { reopening.giveUp() }

    /// Waits for the partner, and then asks a question with the topic `reopen`.
    package func reopen(idleLimit: Duration?, via rendezvous: Rendezvous, person: any Person)
        async throws
        -> OpenSafe
    {
        OpenSafe(
            try await machine.run(rendezvous, person) { [reopening] in
                try reopening.run(idleLimit: idleLimit, call: $1)
            })
    }
}
