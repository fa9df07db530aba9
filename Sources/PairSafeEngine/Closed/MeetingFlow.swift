import PairSafe
import PairSafeSystem
import PairSafeWire

/// Pairing, creating and opening.
struct MeetingFlow: Sendable {
    let engine: Engine
    let machine: Machine
    private var desk: FormDesk { engine.desk }
    private var settings: Engine.Settings { engine.settings }

    func pair() async throws {
        var reattach = false
        if !machine.safes.isEmpty {
            let field = Form.Field(
                .toggle, tr("We already share a safe"),
                hint: tr("After one of you has restored an old backup, so that the safe follows."))
            reattach = try await desk.ask(
                Form(
                    tr("Pair With Someone"), icon: "system-users-symbolic", fields: [field],
                    buttons: [.cancel, .init(.suggested, tr("Pair"))])
            ).isOn(0)
        }
        let partner = try await meeting(
            tr("Looking for Your Partner"), tr("They choose “Pair With Someone” too, on the same network.")
        ) { [reattach] in
            try await machine.pair(reattach: reattach, via: settings.rendezvous, person: WindowPerson(desk))
        }
        desk.link.send(Remark(tr("Paired with %s.", escapingHiddenCharacters(partner.name))))
    }

    func create() async throws -> String {
        let partners = machine.partners.filter { $0.state == .paired }.map(\.name)
        var partner = partners[0]
        if partners.count > 1 {
            let rows = partners.map { Form.Button(.row, escapingHiddenCharacters($0), icon: "avatar-default-symbolic") }
            partner = partners[try await desk.ask(Form(tr("With Whom?"), buttons: rows + [.cancel])).button]
        }
        let form = Form(
            tr("New Safe"),
            tr(
                "You both choose the same name and rules. If either of you loses their machine or passphrase and has no backup, the safe is lost for good."
            ),
            fields: [
                .init(.text, tr("Name")),
                .init(
                    .toggle, tr("Strict"),
                    hint: tr(
                        "Each of you sees, and can limit, what the other reads. Otherwise a partner with a modified program could keep the key."
                    )),
                .init(.toggle, tr("No export"), hint: tr("Nothing can be copied out.")),
                .init(.toggle, tr("Always compare words"), hint: tr("At every opening.")),
                .init(
                    .toggle, tr("Only nearby"),
                    hint: tr("It guards against opening from afar by accident, and is no proof of distance.")),
            ], buttons: [.cancel, .init(.suggested, tr("Create"))])
        let person = WindowPerson(desk)
        let safe = try await desk.ask(form) { [partner] reply in
            try Home.checkName(reply.name(0))
            var options = SafeOptions(
                allowsExport: !reply.isOn(2), alwaysComparesWords: reply.isOn(3), isStrict: reply.isOn(1))
            options.isNearby = reply.isOn(4)
            do {
                return try await meeting(with: partner, tr("They choose “New Safe” too.")) { [options] in
                    try await machine.create(
                        reply.name(0), with: partner, options: options, idleLimit: settings.idleLimit,
                        via: settings.rendezvous, person: person)
                }
            } catch let error as PairSafeError where error.cause == .disagreement {
                throw PairSafeError.usage(error.message)
            }
        }
        return await visit(safe, as: person)
    }

    func open(_ info: SafeInfo) async throws -> String {
        let person = WindowPerson(desk)
        let safe = try await meeting(
            with: info.partner, tr("%s opens once they choose it too.", escapingHiddenCharacters(info.name))
        ) {
            try await machine.open(
                info.name, with: info.partner, idleLimit: settings.idleLimit, via: settings.rendezvous, person: person)
        }
        return await visit(safe, as: person)
    }

    /// If nobody comes, the failure says what `doctor` finds.
    func meeting<Value: Sendable>(_ title: String, _ body: String, _ work: @escaping @Sendable () async throws -> Value)
        async throws -> Value
    {
        do {
            return try await desk.waiting(title, body, for: work)
        } catch let error as PairSafeError where error.kind == .notFound {
            let findings = try await desk.waiting(tr("Nobody Came"), tr("Checking the network…")) {
                [route = settings.rendezvous.route] in
                let found = Monitor<[Finding]>([], on: SystemScheduler())
                try await onOwnThread {
                    try NetworkChecks(route: route, patience: .seconds(2)) { finding in
                        found.withLock { $0.append(finding) }
                    }.run()
                }
                return found.withLock { $0 }
            }
            let advice = findings.filter { $0.verdict != .ok }.map {
                escapingHiddenCharacters($0.message + " " + $0.advice)
            }
            let start = tr("Nobody came. Check that the other machine is awake, on the same network, and waiting too.")
            throw PairSafeError(error.kind, error.code, ([start] + advice).joined(separator: "\n\n"))
        }
    }

    private func meeting<Value: Sendable>(
        with partner: String, _ body: String, _ work: @escaping @Sendable () async throws -> Value
    ) async throws -> Value {
        try await meeting(tr("Waiting for %s", escapingHiddenCharacters(partner)), body, work)
    }

    /// Until the last lock. The machine's keys go at once, but for those that a reopening needs.
    private func visit(_ opened: OpenSafe, as first: WindowPerson) async -> String {
        let reopener = Reopener(for: opened, on: machine)
        if reopener == nil { machine.close() }
        var (safe, person, unfinished): (OpenSafe, WindowPerson, [Wish]) = (opened, first, [])
        while true {
            let visit = SafeVisit(safe, person: person, desk: desk)
            engine.attend(visit)
            let reason: LockReason
            (reason, unfinished) = await visit.run(resuming: unfinished)
            engine.attend(nil)
            let news = Self.farewell(for: reason, in: safe)
            guard let reopener, reopener.isPossible(after: reason) else { return news }
            var rendezvous = settings.rendezvous
            if case .listen(let address, 0) = rendezvous.route {
                rendezvous.route = .listen(address: address, port: person.port ?? 0)
            }
            person = WindowPerson(desk)
            do {
                safe = try await desk.waiting(
                    tr("Locked"), news + " " + tr("If they are back within two minutes, you can open it again.")
                ) {
                    [person, rendezvous] in
                    try await reopener.reopen(idleLimit: settings.idleLimit, via: rendezvous, person: person)
                }
            } catch {
                return news
            }
        }
    }

    private static func farewell(for reason: LockReason, in safe: OpenSafe) -> String {
        let partner = escapingHiddenCharacters(safe.partner)
        return switch reason {
        case .you: tr("You locked the safe.")
        case .partnerLeft: safe.wasPartnerIdle ? tr("%s was idle.", partner) : tr("%s left.", partner)
        case .partnerSilent: tr("%s’s machine went silent.", partner)
        case .connectionLost: tr("The connection to %s was lost.", partner)
        case .idle: tr("You were idle.")
        }
    }
}
