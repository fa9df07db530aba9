/// Reads one line, and keeps the screen up to date between its keys.
final class LineReader: LineSource {
    enum Outcome {
        case line(String)
        case controlC(hadText: Bool)
        case endOfInput
        /// Something else needs the screen.
        case yielded(LineEditor.Draft)
    }

    private static let mostCandidates: Int = 48

    private let editor: LineEditor
    private let screen: Screen
    private let completer: SafePrompt?
    private let mustYield: () -> Bool
    private var outcome: Outcome = .endOfInput
    private var hasEndedSearch: Bool = false

    /// Only a line with a `completer` is a command, and goes into the history.
    init(editor: LineEditor, screen: Screen, completer: SafePrompt?, yieldingWhen mustYield: @escaping () -> Bool) {
        self.editor = editor
        self.screen = screen
        self.completer = completer
        self.mustYield = mustYield
    }

    func read(prompt: String, draft: LineEditor.Draft) -> Outcome {
        screen.canvas.editor = editor
        defer { screen.canvas.editor = nil }
        return editor.readLine(prompt: prompt, draft: draft, keepsHistory: completer != nil, from: self)
            .map(Outcome.line) ?? outcome
    }

    func nextKey() -> Unicode.Scalar? {
        while true {
            if screen.canvas.isOutOfStep || mustYield() { return abandon(.yielded(editor.draft)) }
            screen.canvas.draw()
            switch screen.keyboard.typed.popFirst() {
            case nil:
                if screen.keyboard.isClosed { return abandon(.endOfInput) }
                screen.keyboard.wait(milliseconds: screen.mailbox.patience)
            case Keyboard.controlC:
                return abandon(.controlC(hadText: !editor.draft.text.isEmpty))
            case Keyboard.controlD where editor.draft.text.isEmpty:
                return abandon(.endOfInput)
            case "\r", "\n":
                screen.canvas.draw(withBars: false)  // The line is about to scroll, and would take the bars with it.
                return "\n"
            case let key:
                return key
            }
        }
    }

    func complete(_ lineBeforeCursor: [UInt8]) -> Completion? {
        guard let completion = completer?.complete(lineBeforeCursor), !completion.candidates.isEmpty else { return nil }
        if completion.replacement == nil { screen.canvas.draw([Output(nil, table(of: completion.candidates))]) }
        return completion
    }

    private func abandon(_ outcome: Outcome) -> Unicode.Scalar? {
        // Abandoned in mid-search, libedit would leave empty rows behind. Any reason but Ctrl-C comes up again.
        if editor.isSearching, !hasEndedSearch {
            hasEndedSearch = true
            return LineEditor.keyThatEndsSearch
        }
        self.outcome = outcome
        screen.canvas.erase()
        return nil
    }

    private func table(of candidates: [String]) -> [String] {
        let size = screen.terminal.size
        let cell = (candidates.prefix(Self.mostCandidates).map(displayWidth).max() ?? 0) + 2
        let perRow = max(1, size.columns / cell)
        let shown = candidates.prefix(min(Self.mostCandidates, perRow * max(1, size.rows - 3)))
        let rows = stride(from: 0, to: shown.count, by: perRow).map { start in
            shown[start...].prefix(perRow).map { padded($0, to: cell) }.joined()
        }
        return rows + (candidates.count > shown.count ? ["and \(candidates.count - shown.count) more"] : [])
    }
}
