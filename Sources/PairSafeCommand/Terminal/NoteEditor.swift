import PairSafe

/// Edits a note on the lent screen. An outside editor would keep the text in files of its own.
/// Only the screen's thread uses it while it is shown.
final class NoteEditor: @unchecked Sendable {
    private static let sequenceMilliseconds: Int32 = 50
    private static let controlS: Unicode.Scalar = "\u{13}"
    private static let deleteKey: String = "[3~"

    private let safe: OpenSafe
    private let name: String
    private var text: NoteText
    private var top: Int = 0
    private var oldNews: String?
    private var isSaved: Bool = false

    init(safe: OpenSafe, name: String, text: NoteText) {
        self.safe = safe
        self.name = name
        self.text = text
    }

    deinit { text.wipe() }

    /// Nil if the person gives up, or the safe locks.
    func edit(on terminal: TerminalFrontEnd) async -> [UInt8]? {
        await terminal.takeOverUntilFinished(run)
        return Task.isCancelled || !isSaved ? nil : text.bytes
    }

    /// Returns false if it only gives way to a question.
    @Sendable private func run(on lent: RawScreen) -> Bool {
        let keyboard = lent.screen.keyboard
        defer { lent.write("\u{1b}[H\u{1b}[2J") }
        var (isRestExpected, hasChanged, drawnSize, drawnNews) = (true, true, lent.size, lent.news)
        while safe.lockReason == nil {
            if lent.isQuestionWaiting { return false }
            while let input = ViewerInput.take(from: &keyboard.typed, isRestExpected: isRestExpected) {
                switch input {
                case .key(.character(Keyboard.controlD)), .key(.character(Self.controlS)):
                    isSaved = true
                    return true
                case .key(.character(Keyboard.controlC)): return true
                case .key(let key): text.handle(key)
                case .report(Self.deleteKey): text.deleteForwards()
                case .report, .focus: break
                }
                (hasChanged, oldNews) = (true, lent.news)
            }
            if hasChanged || drawnSize != lent.size || drawnNews != lent.news { draw(on: lent) }
            (isRestExpected, hasChanged, drawnSize, drawnNews) = (keyboard.typed.isEmpty, false, lent.size, lent.news)
            keyboard.wait(milliseconds: isRestExpected ? lent.screen.mailbox.patience : Self.sequenceMilliseconds)
        }
        return true
    }

    private func draw(on screen: RawScreen) {
        let (width, height) = (screen.size.columns - 1, screen.size.rows - 1)
        let (rows, row, column) = text.layout(width: width)
        top = min(max(top, row - height + 1), row)
        let news = screen.news == oldNews ? nil : screen.news
        let status = news ?? "Ctrl-D: save   Ctrl-C: discard   " + (text.isFull ? "The note is full." : name)
        let picture =
            "\u{1b}[H" + rows.dropFirst(top).prefix(height).map { $0 + "\u{1b}[K\n" }.joined() + "\u{1b}[J"
            + "\u{1b}[\(height + 1);1H\u{1b}[7m\(wrapped(status, to: width)[0])\u{1b}[0m"
            + "\u{1b}[\(row - top + 1);\(column + 1)H"
        screen.write(picture)
    }
}
