import PairSafe
import PairSafeMedia
import PairSafeSystem
import PairSafeWire

/// Setting a machine up, or unlocking it, with every guard as in the terminal.
struct Entrance {
    private static let camera: IntruderCamera = IntruderCamera()

    let engine: Engine
    private var desk: FormDesk { engine.desk }
    private var home: Home { Home(path: engine.settings.home) }

    func enter(saying news: String) async throws -> Machine {
        switch Result(catching: home.isSetUp) {
        case .success(true): return try await unlock(saying: news)
        case .success(false): return try await welcome(saying: news)
        case .failure(let error):
            let text = PairSafeError.describing(error).message
            try await desk.ask(
                Form(
                    tr("Your Keys Cannot Be Read"), text, icon: "dialog-warning-symbolic",
                    buttons: [.init(.suggested, tr("Restore a Backup…"))]))
            return try await RestoreFlow(engine: engine).restore(onto: nil)
        }
    }

    func unlock(saying news: String, forRestoring: Bool = false) async throws -> Machine {
        let form = Form(
            news.isEmpty ? tr("Welcome Back") : tr("Locked"),
            news.isEmpty ? tr("Type this machine’s passphrase.") : news,
            icon: "changes-prevent-symbolic", fields: [.init(.secret, tr("Passphrase"))],
            buttons: [.init(.suggested, tr("Unlock"))])
        let machine = try await desk.ask(form) { reply in
            let passphrase = try reply.secret(0)
            try await home.checkLockout()
            return try await Self.camera.watching {
                try await Self.camera.counting(at: home) {
                    forRestoring
                        ? try await home.unlockForRestoring(passphrase, pin: pin, person: WindowPerson(desk))
                        : try await home.unlock(passphrase, for: "desktop", pin: pin)
                }
            }
        }
        do { try await warn(of: machine) } catch {
            machine.close()
            throw error
        }
        return machine
    }

    func setUp(suggesting name: String?) async throws -> Machine {
        let chip = Form.Field(
            .toggle, tr("Bind the keys to this computer’s TPM"),
            hint: tr("A copy of them is then useless, to a thief and to you."))
        var form = Form(
            tr("Set Up This Machine"), tr("Nobody can reset your passphrase. Several random words are safest."),
            fields: [
                .init(.text, tr("Your name"), text: name ?? ThisProcess.loginName.map(readable) ?? ""),
                .init(.secret, tr("Passphrase")),
                .init(.secret, tr("Passphrase again")),
            ] + (Home.hasTPM ? [chip] : []))
        form.buttons = [.cancel, .init(.plain, tr("Suggest One")), .init(.suggested, tr("Set Up"))]
        return try await desk.ask(form) { reply in
            try Home.checkName(reply.name(0))
            let passphrase = try await reply.button == 1 ? generated() : chosen(in: reply)
            return try await home.setUp(
                name: reply.name(0), passphrase: passphrase, boundToTPM: reply.values.count > 3 && reply.isOn(3))
        }
    }

    private func welcome(saying news: String) async throws -> Machine {
        let text = tr("A safe for photos, videos and documents that opens only while your two machines are together.")
        let form = Form(
            tr("Welcome to pairsafe"), news.isEmpty ? text : news, icon: "changes-prevent-symbolic",
            buttons: [
                .init(
                    .row, tr("Start"), hint: tr("Choose a passphrase, and pair with someone"),
                    icon: "avatar-default-symbolic"),
                .init(
                    .row, tr("Move From an Old Machine"), hint: tr("Bring your halves and items over"),
                    icon: "computer-symbolic"),
                .init(
                    .row, tr("Restore a Backup"), hint: tr("With its recovery code or cards"),
                    icon: "document-revert-symbolic"),
            ])
        let choice = try await desk.ask(form).button
        if choice == 2 { return try await RestoreFlow(engine: engine).restore(onto: nil) }
        let machine = try await setUp(suggesting: nil)
        do { if choice == 1 { try await MoveFlow(engine: engine, machine: machine).receive() } } catch {
            await desk.report(error)
        }
        return machine
    }

    private func chosen(in reply: FormReply) async throws -> Passphrase {
        let passphrase = try reply.secret(1)
        try passphrase.checkStrength()
        guard (try? reply.secret(2))?.matches(passphrase) == true else {
            throw PairSafeError.usage(tr("The two passphrases differ."))
        }
        guard (try? await onOwnThread { try PassphraseRating.isEasyToGuess(passphrase) }) == true else {
            return passphrase
        }
        let advice = tr("A thief’s computer could soon guess that passphrase. Random words are safer.")
        let form = Form(
            tr("Easy to Guess"), advice, icon: "dialog-warning-symbolic",
            buttons: [.init(.plain, tr("Keep It")), .init(.suggested, tr("Choose Another"))])
        guard try await desk.ask(form).button == 0 else { throw PairSafeError.usage(advice) }
        return passphrase
    }

    private func generated() async throws -> Passphrase {
        let passphrase = Passphrase.generate()
        let form = Form(
            tr("Your Passphrase"), tr("Write it down: it is not shown again. Then type it, to take it."),
            display: passphrase.withUTF8 { String(decoding: $0, as: UTF8.self) },
            fields: [.init(.secret, tr("Passphrase"))],
            buttons: [.cancel, .init(.suggested, tr("Take It"))])
        return try await desk.ask(form) { reply in
            guard try reply.secret(0).matches(passphrase) else {
                throw PairSafeError.usage(tr("The two passphrases differ."))
            }
            return passphrase
        }
    }

    /// What is not six digits is no guess, and is not counted as one.
    @Sendable private func pin(afterWrong wrongPINs: Int) async throws -> PIN? {
        if wrongPINs > 0 { await Self.camera.noteWrongSecret(at: home) }
        guard wrongPINs < PIN.attempts else { return nil }
        try await home.checkLockout()
        var form = Form(
            tr("Your PIN"), icon: "changes-prevent-symbolic", fields: [.init(.secret, tr("PIN"))],
            buttons: [.cancel, .init(.suggested, tr("Unlock"))])
        if wrongPINs > 0 { form.warning = tr("That is not this machine’s PIN.") }
        return try await desk.ask(form) { try PIN($0.secret(0)) }
    }

    private func warn(of machine: Machine) async throws {
        let failures = machine.failedAttempts
        var lines =
            failures.isIncomplete
            ? [tr("The record of failed attempts was missing or damaged. Someone may have hidden their guesses.")] : []
        if failures.count > 0 {
            lines.append(
                trCount(
                    "%s failed attempt since the last unlock:", "%s failed attempts since the last unlock:",
                    failures.count))
            lines += failures.dates.suffix(5).map(spelled)
        }
        do {
            switch try await machine.takeIntruderNews() {
            case .photo:
                lines.append(tr("A photo was taken. In a terminal, “pairsafe intruder show DIR” writes it out."))
            case .cameraFailed: lines.append(tr("A photo was called for, but none could be taken or stored."))
            case nil: break
            }
        } catch {
            lines.append(PairSafeError.describing(error).message)
        }
        if !lines.isEmpty {
            try await desk.tell(
                tr("While It Was Locked"), lines.joined(separator: "\n"), icon: "dialog-warning-symbolic")
        }
    }
}
