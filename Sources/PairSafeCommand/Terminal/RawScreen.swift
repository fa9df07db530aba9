import PairSafeCrypto

/// The whole terminal, lent to a full-screen view. Messages wait until the view returns.
struct RawScreen {
    enum Key: Equatable {
        case character(Unicode.Scalar)
        case up, down, left, right, pageUp, pageDown, home, end, escape
        /// No key, but the size or the news has changed.
        case redraw
    }

    static let sequences: [String: Key] = [
        "A": .up, "B": .down, "C": .right, "D": .left, "H": .home, "F": .end,
        "1~": .home, "4~": .end, "5~": .pageUp, "6~": .pageDown,
    ]

    let screen: Screen

    init(screen: Screen) { self.screen = screen }

    var size: (columns: Int, rows: Int) { screen.terminal.size }

    /// The latest waiting message, unescaped, for a status line: it may be the warning before an idle lock.
    var news: String? { screen.mailbox.take { $0.messages.last?.lines.last } }

    /// The text must be escaped already.
    func write(_ text: String) { screen.terminal.write(text) }

    /// Nil when the view must return at once: for a lock, a question, Ctrl-C or Ctrl-D.
    func nextKey() -> Key? {
        let (keyboard, size, news) = (screen.keyboard, size, news)
        while screen.mailbox.prompt != nil, screen.nextQuestion == nil, keyboard.typed.first != Keyboard.controlD {
            switch keyboard.typed.popFirst() {
            case nil:
                if size != self.size || news != self.news { return .redraw }
                keyboard.wait(milliseconds: screen.mailbox.patience)
            case Keyboard.controlC:
                return nil
            case "\u{1b}":
                if let key = restOfSequence() { return key }
            case let key?:
                return .character(key)
            }
        }
        return nil
    }

    /// Nil for a sequence that means nothing here.
    private func restOfSequence() -> Key? {
        let keyboard = screen.keyboard
        if keyboard.typed.count < 2 { keyboard.wait(milliseconds: 50) }
        guard keyboard.typed.first == "[" || keyboard.typed.first == "O" else { return .escape }
        let parameters = keyboard.typed.dropFirst().prefix { $0.value < 0x40 }.count
        let sequence = keyboard.typed.dropFirst().prefix(parameters + 1)
        keyboard.typed = keyboard.typed.dropFirst(parameters + 2)
        return Self.sequences[String(String.UnicodeScalarView(sequence))]
    }
}
