import PairSafe
import PairSafeSystem
import PairSafeWire

/// Stands between the library and the window for one task, such as a pairing, or an opening with all that follows.
final class WindowPerson: Person {
    private struct State {
        var words: (words: [String], reason: WordsReason)?
        var notices: [String] = []
        var codeForm: Task<Void, Never>?
        var port: UInt16?
        var isBusy: Bool = false
        var isOver: Bool = false
        var illustrate: (@Sendable (Question.Subject) -> [Form.Figure])?
    }

    private static let mostNoticesKept: Int = 500

    private let desk: FormDesk
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())
    private let safeIsShown: Reply<Void> = Reply()

    init(_ desk: FormDesk) { self.desk = desk }

    deinit { withdrawCode() }

    var notices: [String] { state.withLock { $0.notices } }
    /// Where this machine last listened.
    var port: UInt16? { state.withLock { $0.port } }

    /// The partner's requests wait for this. `illustrate` may block.
    func noteSafeIsShown(illustrate: @escaping @Sendable (Question.Subject) -> [Form.Figure]) {
        state.withLock { $0.illustrate = illustrate }
        safeIsShown.give(())
        if let last = notices.last { desk.link.send(Remark(last)) }
    }

    /// Names go with the safe.
    func forgetSafe() { state.withLock { ($0.illustrate, $0.notices, $0.isOver) = (nil, [], true) } }

    /// Work of the person's own shows from its start, and can be cancelled.
    func setWork(_ text: String?) {
        state.withLock { $0.isBusy = text != nil }
        var labour = Labour()
        (labour.text, labour.isCancellable) = (text ?? "", true)
        desk.link.send(labour)
    }

    func withdrawCode() { state.withLock { $0.codeForm.take() }?.cancel() }

    func remark(_ text: String, offersUndo: Bool = false) {
        guard !state.withLock({ $0.isOver }) else { return }
        let text = escapingHiddenCharacters(text)
        state.withLock { $0.notices = $0.notices.suffix(Self.mostNoticesKept - 1) + [text] }
        desk.link.send(Remark(text, offersUndo: offersUndo))
    }

    func notify(_ event: Event) {
        switch event {
        case .waiting(let port): state.withLock { $0.port = port }
        case .words(let words, let reason): state.withLock { $0.words = (words, reason) }
        case .code(let code): show(code: code)
        case .progress(let progress): show(progress)
        case .notice(let code, let message)
        where !safeIsShown.isGiven && NoticeCode(rawValue: code)?.waitsForOpenSafe == true:
            state.withLock { $0.notices.append(escapingHiddenCharacters(message)) }
        case .notice(_, let message): remark(message)
        }
    }

    func answer(_ question: Question) async -> Answer {
        if question.isPartnersRequest, question.topic != .create, await safeIsShown.value() == nil { return .undecided }
        var form = form(for: question)
        if let subject = question.subject, let illustrate = state.withLock({ $0.illustrate }) {
            form.figures = (try? await onOwnThread { illustrate(subject) }) ?? []
        }
        guard let reply = try? await desk.ask(form) else { return .undecided }
        return switch question.form {
        case .yesOrNo: reply.button == form.buttons.count - 1 ? .yes : .no
        case .choice: .choice(reply.button)
        case .text: .text(reply.name(0))
        }
    }

    /// For a yes or a no, the yes comes last.
    private func form(for question: Question) -> Form {
        let text = escapingHiddenCharacters(question.text)
        if [.words, .downgrade].contains(question.topic), let (words, reason) = state.withLock({ $0.words.take() }) {
            let request = tr("Say these words aloud. Both screens must show the same three.")
            let news =
                reason == .newMachine ? tr("One of you is on a new machine.") : question.topic == .downgrade ? text : ""
            return Form(
                tr("Do the Words Match?"), [news, request].filter { !$0.isEmpty }.joined(separator: " "),
                style: .guarded,
                display: words.joined(separator: "\n"),
                buttons: [.init(.plain, tr("They Differ")), .init(.suggested, tr("They Match"))])
        }
        switch question.form {
        case .choice(let names):
            return Form(
                text,
                buttons: names.map { .init(.row, escapingHiddenCharacters($0), icon: "changes-prevent-symbolic") } + [
                    .cancel
                ])
        case .text:
            return Form(
                tr("Type the Code"), text, icon: "computer-symbolic", fields: [.init(.text, tr("Code"))],
                buttons: [.cancel, .init(.suggested, tr("Move"))])
        case .yesOrNo where question.topic == .reopen:
            return Form(
                text, icon: "changes-prevent-symbolic", style: .guarded,
                buttons: [.cancel, .init(.suggested, tr("Open Again"))])
        case .yesOrNo:
            // A no about removed items deletes them, so there is a way to say neither.
            let later: [Form.Button] =
                [.restore, .inbox].contains(question.topic) ? [.init(.cancel, tr("Not Now"))] : []
            return Form(
                question.isPartnersRequest ? tr("Your Answer Is Needed") : tr("One Question"), text,
                icon: "dialog-question-symbolic",
                style: .guarded, buttons: later + [.init(.plain, tr("No")), .init(.suggested, tr("Yes"))])
        }
    }

    private func show(code: String) {
        withdrawCode()
        let form = Form(
            tr("Your Code"), tr("On the old machine, choose “Move to a New Machine” and type this code."),
            display: "\(code.prefix(3)) \(code.dropFirst(3))",
            figures: [.init(.qrCode(of: code), caption: tr("The same, as a QR code"))],
            buttons: [.init(.cancel, tr("Hide the Code"))])
        state.withLock { [desk] in $0.codeForm = Task { _ = try? await desk.ask(form) } }
    }

    private func show(_ progress: TransferProgress) {
        withdrawCode()
        let isBusy = state.withLock { $0.isBusy }
        if isBusy, [.sending, .receiving, .partnerAdding].contains(progress.activity) { return }
        var labour = Labour()
        (labour.isCancellable, labour.thousandths) = (
            isBusy, Int(Double(progress.done) / Double(max(1, progress.total)) * 1_000)
        )
        let counts = trCount("%s item", "%s items", progress.items)
        labour.text =
            switch progress.activity {
            case _ where progress.done >= progress.total && !isBusy: ""
            case .adding: tr("Adding %s", counts)
            case .exporting: tr("Exporting %s", counts)
            case .verifying: tr("Checking %s", counts)
            case .sending: tr("Sending %s", counts)
            case .receiving, .partnerAdding: tr("Receiving %s", counts)
            case .backingUp: tr("Backing up %s", counts)
            case .restoring: tr("Restoring %s", counts)
            case .reading: tr("Reading %s", counts)
            }
        desk.link.send(labour)
    }
}
