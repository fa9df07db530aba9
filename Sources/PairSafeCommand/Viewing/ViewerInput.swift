import PairSafeSystem

/// What a terminal sends to a viewer: keys, changes of focus, and answers to questions.
enum ViewerInput: Equatable {
    case key(RawScreen.Key)
    case focus(Bool)
    /// Any other escape sequence, without its ESC.
    case report(String)

    private static let escape: Unicode.Scalar = "\u{1b}"

    /// Takes the first input off `typed`. An unfinished sequence stays, unless the rest is no longer expected.
    static func take(from typed: inout ArraySlice<Unicode.Scalar>, isRestExpected: Bool) -> ViewerInput? {
        guard typed.first == escape else { return typed.popFirst().map { .key(.character($0)) } }
        let rest = typed.dropFirst()
        let end: Int?
        switch rest.first {
        case "[", "O": end = rest.dropFirst().firstIndex { !(0x20..<0x40).contains($0.value) }
        case "_": end = rest.firstIndex(of: "\\")
        case nil: end = nil
        default: return typed.popFirst().map { _ in .key(.escape) }
        }
        guard let end else { return isRestExpected ? nil : typed.popFirst().map { _ in .key(.escape) } }
        typed = rest[(end + 1)...]
        let sequence = String(String.UnicodeScalarView(rest[...end]))
        if sequence == "[I" || sequence == "[O" { return .focus(sequence == "[I") }
        // Delete is another name for the key that trashes.
        if sequence == "[3~" { return .key(.character("x")) }
        return RawScreen.sequences[String(sequence.dropFirst())].map(ViewerInput.key) ?? .report(sequence)
    }
}

extension RawScreen {
    private static let sequencePatience: Duration = .milliseconds(50)

    /// The view must give the screen back, and may take it again afterwards.
    var isQuestionWaiting: Bool { screen.nextQuestion != nil }

    /// Ctrl-D stays typed, and locks the safe once the screen is given back.
    var isLocking: Bool { screen.mailbox.prompt == nil || screen.keyboard.typed.first == Keyboard.controlD }

    /// Hides the cursor and has the terminal report its focus, for the length of `body`.
    func watchingFocus<Result>(_ body: () throws -> Result) rethrows -> Result {
        write("\u{1b}[?25l\u{1b}[?1004h")
        defer { write("\u{1b}[?1004l\u{1b}[?25h") }
        return try body()
    }

    /// Nil if nothing has been typed. Ctrl-C comes as a character.
    func takeInput() -> ViewerInput? {
        let (keyboard, deadline) = (screen.keyboard, SystemScheduler().now + Self.sequencePatience)
        while !keyboard.typed.isEmpty, !isLocking {
            let isRestExpected = SystemScheduler().now < deadline
            if let input = ViewerInput.take(from: &keyboard.typed, isRestExpected: isRestExpected) { return input }
            keyboard.wait(milliseconds: 10)
        }
        return nil
    }

    /// Sleeps until there is input, news, a question, a resize or a lock. May return early.
    func wait(milliseconds: Int32? = nil) {
        screen.keyboard.wait(milliseconds: [milliseconds, screen.mailbox.patience].compactMap { $0 }.min())
    }
}
