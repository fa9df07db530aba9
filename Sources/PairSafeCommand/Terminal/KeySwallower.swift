import PairSafeSystem

/// A person who is typing does not see a lock at once. What they type next was meant for the safe, and in their shell
/// it could delete a file or leave a password in the history.
struct KeySwallower {
    private static let quiet: Duration = .seconds(5)
    private static let escape: Unicode.Scalar = "\u{1b}"
    /// An arrow key starts like Esc, and the rest of it comes within this time.
    private static let sequenceMilliseconds: Int32 = 50

    let screen: Screen

    /// Gives the keyboard back once it has been quiet and no partner is awaited, or at Esc, Ctrl-C or Ctrl-D. It also
    /// returns for a question, and when the safe has opened again.
    func run() {
        let (keyboard, mailbox, clock) = (screen.keyboard, screen.mailbox, SystemScheduler())
        // A background job has no keyboard, and would be stopped for touching it.
        guard !screen.terminal.isInBackground else { return giveBack() }
        screen.terminal.setMode(.keys)
        keyboard.typed = []
        var (lastKey, isEscape) = (clock.now, false)
        while mailbox.isSwallowingKeys, screen.nextQuestion == nil {
            screen.canvas.followSafe()
            screen.canvas.draw()
            keyboard.wait(milliseconds: Self.sequenceMilliseconds)
            let (keys, wait) = (keyboard.setAside(), mailbox.take { $0.wait })
            if keys.contains(PartnerWait.key) { wait?.noteKey() }
            if !keys.isEmpty { (lastKey, isEscape) = (clock.now, keys.last == Self.escape) }
            let patience = isEscape ? .milliseconds(Self.sequenceMilliseconds) : wait == nil ? Self.quiet : nil
            if keyboard.isClosed || keys.contains(Keyboard.controlC) || keys.contains(Keyboard.controlD)
                || patience.map({ clock.now - lastKey >= $0 }) == true
            {
                return giveBack()
            }
        }
    }

    private func giveBack() {
        screen.mailbox.take { work in
            guard work.hasLeftSafe else { return }
            work.wait?.abandoned.give(())
            screen.mailbox.typingHasStopped.give(())
        }
    }
}
