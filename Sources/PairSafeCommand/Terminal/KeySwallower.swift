import PairSafeSystem

/// A person who is typing does not see a lock at once. What they type next was meant for the safe, and in their shell
/// it could delete a file or leave a password in the history.
struct KeySwallower {
    private static let quiet: Duration = .seconds(5)
    private static let escape: Unicode.Scalar = "\u{1b}"
    /// An arrow key starts like Esc, and the rest of it comes within this time.
    private static let sequenceMilliseconds: Int32 = 50

    let screen: Screen

    /// Returns once the keyboard has been quiet, or at Esc, Ctrl-C or Ctrl-D.
    func run() {
        let (keyboard, clock) = (screen.keyboard, SystemScheduler())
        defer { screen.mailbox.typingHasStopped.give(()) }
        // A background job has no keyboard, and would be stopped for touching it.
        guard !screen.terminal.isInBackground else { return }
        screen.terminal.setMode(.keys)
        keyboard.typed = []
        var end = clock.now + Self.quiet
        while screen.mailbox.isSwallowingKeys, !keyboard.isClosed, clock.now < end {
            screen.canvas.followSafe()
            screen.canvas.draw()
            keyboard.wait(milliseconds: Self.sequenceMilliseconds)
            let keys = keyboard.setAside()
            if keys.contains(Keyboard.controlC) || keys.contains(Keyboard.controlD) { return }
            guard !keys.isEmpty else { continue }
            end = clock.now + (keys.last == Self.escape ? .milliseconds(Self.sequenceMilliseconds) : Self.quiet)
        }
    }
}
