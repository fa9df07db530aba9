import PairSafe
import PairSafeSystem
import PairSafeWire

/// Puts forms before the person. Cancelling a task takes its form away.
final class FormDesk: Sendable {
    let link: WindowLink
    private let state: Monitor<(lastID: Int, open: [Int: Reply<FormReply>])> = Monitor((0, [:]), on: SystemScheduler())

    /// Called when a form has gone unanswered for minutes.
    let whenIgnored: Monitor<(@Sendable () -> Void)?> = Monitor(nil, on: SystemScheduler())

    init(link: WindowLink) { self.link = link }

    func take(_ reply: FormReply) { state.withLock { $0.open[reply.id] }?.give(reply) }

    /// Throws `interrupted` for the cancel button too.
    @discardableResult
    func ask(_ form: Form) async throws -> FormReply { try await ask(form, noting: nil) }

    private func ask(_ form: Form, noting isSent: Reply<Void>?) async throws -> FormReply {
        guard !Task.isCancelled else { throw PairSafeError.interrupted }
        var form = form
        let slot = Reply<FormReply>()
        form.id = state.withLock { state in
            state.lastID += 1
            state.open[state.lastID] = slot
            return state.lastID
        }
        defer {
            state.withLock { $0.open[form.id] = nil }
            link.send(FormGone(form.id))
        }
        link.send(form)
        isSent?.give(())
        // Copying a code or cards by hand takes longer.
        let patience: Duration = .seconds(form.display.isEmpty && form.figures.isEmpty ? 300 : 900)
        let timer =
            form.style == .waiting
            ? nil : Task { if (try? await Task.sleep(for: patience)) != nil { whenIgnored.withLock { $0 }?() } }
        defer { timer?.cancel() }
        guard let reply = await slot.value(), form.buttons.indices.contains(reply.button),
            form.buttons[reply.button].role != .cancel,
            reply.values.count == form.fields.count
        else { throw PairSafeError.interrupted }
        return reply
    }

    /// Asks until `use` takes the answer. What was wrong with it is shown, and only secrets have to be typed again.
    func ask<Value>(_ form: Form, use: (FormReply) async throws -> Value) async throws -> Value {
        var form = form
        while true {
            let reply = try await ask(form)
            do {
                return try await use(reply)
            } catch let error as PairSafeError where [.usage, .wrongPassphrase].contains(error.kind) {
                form.warning = error.message
                for index in form.fields.indices where form.fields[index].kind != .secret {
                    form.fields[index].text = reply.text(index)
                }
            }
        }
    }

    func tell(_ title: String, _ body: String = "", icon: String = "emblem-ok-symbolic") async throws {
        try await ask(Form(title, body, icon: icon, buttons: [.init(.suggested, tr("OK"))]))
    }

    /// Says nothing of a cancellation.
    func report(_ error: any Error) async {
        guard case let failure = PairSafeError.describing(error), failure.kind != .cancelled else { return }
        try? await tell(tr("That Did Not Work"), failure.message, icon: "dialog-warning-symbolic")
    }

    func choose(_ style: Form.Style, _ title: String, suggesting name: String = "") async throws -> [[UInt8]] {
        let paths = try await ask(Form(title, style: style, display: name, buttons: [.init(.suggested, ""), .cancel]))
            .paths
        if paths.isEmpty { throw PairSafeError.usage(tr("That is not a file on this computer.")) }
        return paths
    }

    /// Shows what is awaited, with a button that cancels the work.
    func waiting<Value: Sendable>(
        _ title: String, _ body: String = "", for work: @escaping @Sendable () async throws -> Value
    ) async throws -> Value {
        // The newest form is in front, so this one must not come after a question or a code of the work's.
        let isSent = Reply<Void>()
        let task = Task {
            await isSent.value()
            return try await work()
        }
        let shown = Task {
            _ = try? await ask(Form(title, body, style: .waiting, buttons: [.cancel]), noting: isSent)
            task.cancel()
        }
        let result = await withTaskCancellationHandler {
            await task.result
        } onCancel: {
            task.cancel()
        }
        shown.cancel()
        await shown.value
        return try result.get()
    }
}

extension Form.Button {
    static var cancel: Form.Button { Form.Button(.cancel, tr("Cancel")) }
}

extension FormReply {
    func text(_ index: Int) -> String { values[index].typed.withBytes { String(decoding: $0, as: UTF8.self) } }
    func name(_ index: Int) -> String { text(index).trimmed }
    func isOn(_ index: Int) -> Bool { !values[index].typed.bytes.isEmpty }
    func secret(_ index: Int) throws -> Passphrase { try values[index].typed.withBytes(Passphrase.init(bytes:)) }
}
