import PairSafe
import PairSafeSystem

/// Draws messages that scroll, and below them progress bars and the line being typed, which do not.
final class Canvas {
    /// A transfer that stops reporting was interrupted, and its bar goes.
    private static let barLifetime: Duration = .seconds(5)

    /// Set while it has a line on the screen.
    var editor: LineEditor?
    /// Whether the screen is the open safe's. Messages wait while that is about to change.
    private(set) var isInSafe: Bool = false
    private var bars: [String] = []
    private let terminal: Terminal
    private let mailbox: ScreenMailbox
    private let showsColour: Bool

    init(terminal: Terminal, mailbox: ScreenMailbox) {
        self.terminal = terminal
        self.mailbox = mailbox
        showsColour = terminal.output.showsColour
    }

    var isOutOfStep: Bool { (mailbox.prompt != nil) != isInSafe }

    /// Goes to the alternate screen when a safe has opened, and back when it has locked.
    func followSafe() {
        guard isOutOfStep else { return }
        isInSafe.toggle()
        bars = []
        guard isInSafe else {
            return mailbox.isSwallowingKeys ? terminal.setAlternateScreen(false) : terminal.restore()
        }
        terminal.setMode(.keys)
        terminal.setAlternateScreen(true)
    }

    /// Shows the desk's messages, then `extra`, and brings the bars up to date.
    func draw(_ extra: [Output] = [], withBars: Bool = true) {
        let (now, width) = (SystemScheduler().now, terminal.size.columns - 1)
        let showsBars = withBars && !terminal.isInBackground
        let work: (messages: [Output], bars: [String], flushes: [Reply<Void>])? = mailbox.take { work in
            guard (work.prompt != nil) == isInSafe else { return nil }
            defer { (work.messages, work.flushes) = ([], []) }
            work.meters.removeAll { now - $0.updated > Self.barLifetime }
            let lines = work.meters.map { wrapped($0.line(partner: work.prompt?.partner, width: width), to: width)[0] }
            return (work.messages + extra, showsBars ? lines : [], work.flushes)
        }
        guard let work else { return }
        if !work.messages.isEmpty || work.bars != bars || editor?.hasBeenResized == true {
            var bytes = eraser
            for message in work.messages { message.appendText(to: &bytes, inColour: showsColour, width: width) }
            for bar in work.bars { bytes += (bar + "\n").utf8 }
            bars = work.bars
            if let editor { editor.redraw(after: bytes) } else { terminal.write(bytes) }
        }
        for flush in work.flushes { flush.give(()) }
    }

    /// Takes the bars and the line off the screen.
    func erase() {
        terminal.write(eraser)
        (editor, bars) = (nil, [])
    }

    private var eraser: [UInt8] {
        editor == nil && bars.isEmpty ? [] : erasing(rowsAbove: bars.count + (editor?.cursorRow ?? 0))
    }
}
