import PairSafe
import PairSafeSystem

/// The one thread that reads and draws on the terminal: a question, a takeover or the prompt, in that order.
final class Screen {
    let terminal: Terminal
    let mailbox: ScreenMailbox
    let canvas: Canvas
    let keyboard: Keyboard
    private let interruptions: Interruptions
    private var editor: LineEditor?
    /// The command that was being typed when a question came.
    private var draft: LineEditor.Draft = LineEditor.Draft()

    init(terminal: Terminal, mailbox: ScreenMailbox, interruptions: Interruptions) {
        self.terminal = terminal
        self.mailbox = mailbox
        self.interruptions = interruptions
        canvas = Canvas(terminal: terminal, mailbox: mailbox)
        keyboard = Keyboard(terminal: terminal, mailbox: mailbox, interruptions: interruptions)
    }

    func run() -> Never {
        while true {
            if mailbox.isSwallowingKeys, nextQuestion == nil { KeySwallower(screen: self).run() }
            canvas.followSafe()
            canvas.draw()
            if let question = nextQuestion {
                ask(question)
            } else if let takeover = mailbox.take({ $0.takeovers.popLast() }) {
                canvas.erase()
                takeover.body(RawScreen(screen: self))
                takeover.finished.give(())
            } else if canvas.isInSafe, let prompt = mailbox.prompt {
                if mailbox.take({ $0.commandRequest != nil }) {
                    readCommand(at: prompt)
                } else {
                    watchCommand(at: prompt)
                }
            } else if !canvas.isOutOfStep, !mailbox.isSwallowingKeys {
                // Outside a safe the keyboard is left alone: this may be a background job.
                mailbox.bell.wait(orFor: nil, milliseconds: mailbox.patience)
            }
        }
    }

    var nextQuestion: ScreenMailbox.OpenQuestion? { mailbox.take { $0.nextQuestion(isResting: keyboard.isResting) } }

    private func readCommand(at prompt: SafePrompt) {
        let label = wrapped(prompt.name, to: 32)[0] + "> "
        let outcome = readLine(label, draft: draft, completer: prompt) { self.nextQuestion != nil }
        draft = LineEditor.Draft()
        switch outcome {
        case .line(let text): mailbox.take { $0.commandRequest.take() }?.give(Array(text.utf8))
        case .controlC(hadText: true): break
        case .controlC(hadText: false), .endOfInput: mailbox.take { $0.commandRequest.take() }?.give(nil)
        case .yielded(let unfinished): draft = unfinished
        }
    }

    /// While a command runs, keys wait for the next prompt, except those that stop something.
    private func watchCommand(at prompt: SafePrompt) {
        if keyboard.typed.first == Keyboard.controlD { prompt.lock() }
        let isCancelling = keyboard.typed.contains(Keyboard.controlC)
        if isCancelling, prompt.cancelCommand() { keyboard.typed = [] }
        // The command may not have started yet.
        keyboard.wait(milliseconds: isCancelling ? 20 : mailbox.patience)
    }

    private func ask(_ question: ScreenMailbox.OpenQuestion) {
        let query = question.query
        terminal.setMode(.keys)
        // Only keys typed after these questions appear can answer them.
        let isGuarded = query.isPartnersRequest || [.words, .restore].contains(Question.Topic(rawValue: query.topic))
        let typedBefore = isGuarded ? keyboard.setAside() : []
        let answer = readAnswer(to: question)
        if canvas.isInSafe { keyboard.typed = typedBefore + keyboard.typed } else { terminal.setMode(.normal) }
        question.reply.give(answer)
    }

    private func readAnswer(to question: ScreenMailbox.OpenQuestion) -> Answer {
        let query = question.query
        let (above, label) = layout(of: query)
        canvas.draw([Output(nil, above, tone: .news)])
        while true {
            switch readLine(label, yieldingWhen: { question.reply.isGiven }) {
            case .line(let typed):
                let text = typed.trimmed
                if let answer = query.answer(from: text) { return answer }
                if text.isEmpty, query.form == .yesOrNo { return query.usualAnswer ?? .undecided }
            case .controlC(let hadText):
                if hadText, canvas.isInSafe { continue }
                if !canvas.isInSafe {
                    interruptions.send(.interrupt)
                } else if !query.isPartnersRequest {
                    _ = mailbox.prompt?.cancelCommand()
                }
                terminal.write(label + "^C\n")
                return .undecided
            case .endOfInput:
                if let prompt = mailbox.prompt { prompt.lock() } else { terminal.write(label + "\n") }
                return .undecided
            case .yielded:
                if !canvas.isOutOfStep { terminal.write(label + "(withdrawn)\n") }
                return .undecided
            }
        }
    }

    /// A question's last row is the prompt, and leaves room for a short answer.
    private func layout(of query: Query) -> (above: [String], label: String) {
        if case .choice(let names) = query.form { return ([query.text] + query.menu, "Choose 1 to \(names.count): ") }
        let keys =
            query.usualAnswer == .yes
            ? " [Y/n]" : query.usualAnswer == .undecided ? " [y/n, or Enter to decide later]" : " [y/N]"
        let rows = wrappedAtSpaces(query.text + (query.form == .yesOrNo ? keys : ""), to: terminal.size.columns - 5)
        return (rows.dropLast(), (rows.last ?? "") + " ")
    }

    private func readLine(
        _ label: String, draft: LineEditor.Draft = LineEditor.Draft(), completer: SafePrompt? = nil,
        yieldingWhen mustYield: @escaping () -> Bool
    ) -> LineReader.Outcome {
        if editor == nil { editor = LineEditor(terminal: terminal) }
        guard let editor else { return .endOfInput }
        canvas.draw()
        return LineReader(editor: editor, screen: self, completer: completer, yieldingWhen: mustYield)
            .read(prompt: label, draft: draft)
    }
}
