import PairSafe
import PairSafeSystem

/// A person at a terminal. Calls only leave work on the desk; one thread does all reading and drawing.
final class TerminalFrontEnd: FrontEnd {
    /// Room for the dates of 32 failed attempts, and for some notices.
    private static let mostNewsOfOpening: Int = 48

    let isInteractive: Bool = true
    let unrunCommands: [[UInt8]] = []
    private let terminal: Terminal
    private let mailbox: ScreenMailbox
    private let output: OutputQueue
    private let areResultsRedirected: Bool = !BorrowedStream.output.isTerminal

    init(terminal: Terminal, output: OutputQueue, interruptions: Interruptions) throws(SystemError) {
        self.terminal = terminal
        self.output = output
        mailbox = try ScreenMailbox()
        SystemScheduler().spawn("screen") { [mailbox] in
            Screen(terminal: terminal, mailbox: mailbox, interruptions: interruptions).run()
        }
    }

    /// Wakes the screen's thread.
    var bell: WakeUpPipe { mailbox.bell }

    func noteResize() { mailbox.bell.ring() }

    func show(_ messages: [Output]) {
        // Outside the mailbox's lock, since asking may lock the safe, which comes back here.
        let isLocked = messages.contains(where: \.outlivesSafe) && mailbox.prompt?.isLocked() == true
        mailbox.leave { work in
            var redirected: [UInt8] = []
            for message in messages where !work.hasLeftSafe || message.outlivesSafe {
                if areResultsRedirected, message.tone.isResult {
                    message.appendText(to: &redirected, inColour: false)
                } else if !message.lines.isEmpty {
                    work.post(message, afterLock: isLocked)
                }
                if work.prompt == nil, ["notice", "failed-attempt"].contains(message.event?.name) {
                    work.newsOfOpening = work.newsOfOpening.suffix(Self.mostNewsOfOpening - 1) + [message]
                }
            }
            output.write(redirected, to: .output)
        }
    }

    func show(_ progress: TransferProgress) {
        let now = SystemScheduler().now
        mailbox.leave { work in
            let index = work.meters.firstIndex { $0.latest.activity == progress.activity }
            if progress.done >= progress.total || work.hasLeftSafe {
                if let index { work.meters.remove(at: index) }
            } else if let index {
                work.meters[index].record(progress, at: now)
            } else {
                work.meters.append(ProgressBar(progress, at: now))
            }
        }
    }

    func page(_ messages: [Output]) async {
        let size = terminal.size
        let rows = messages.flatMap(\.lines).flatMap { wrapped($0, to: size.columns) }
        if areResultsRedirected || rows.count < size.rows { return show(messages) }
        await takeOver { screen in
            var pager = Pager(rows: rows)
            pager.run(on: screen)
        }
    }

    /// Lends the whole screen and the raw keyboard, on the screen's thread, until `body` returns.
    func takeOver(_ body: @escaping @Sendable (RawScreen) -> Void) async {
        let finished = Reply<Void>()
        mailbox.leave { $0.takeovers.append(ScreenMailbox.Takeover(body: body, finished: finished)) }
        await finished.value()
    }

    func ask(_ query: Query) async -> Answer {
        let reply = Reply<Answer>()
        mailbox.leave {
            $0.hasLeftSafe && $0.wait?.searchHasBegun.isGiven != true
                ? reply.give(.undecided) : $0.questions.append(ScreenMailbox.OpenQuestion(query: query, reply: reply))
        }
        if let answer = await reply.value() { return answer }
        mailbox.leave { _ in reply.give(.undecided) }
        return .undecided
    }

    func enter(_ prompt: SafePrompt) async {
        await flush()
        mailbox.leave { work in
            if work.hasLeftSafe { return }  // It locked while it was opening.
            work.prompt = prompt
            (work.messages, work.newsOfOpening) = (work.newsOfOpening + work.messages, [])
        }
    }

    func nextCommand() async -> [UInt8]? {
        let reply = Reply<[UInt8]?>()
        mailbox.leave { work in
            // The last command is over, whether or not its bar got to the end.
            work.meters.removeAll { [.adding, .exporting, .verifying].contains($0.latest.activity) }
            if work.hasLeftSafe { reply.give(nil) } else { work.commandRequest = reply }
        }
        return await reply.value() ?? nil
    }

    /// Returns once keys may reach the shell again. After a lock that the person did not ask for, that takes a while.
    func waitUntilTypingHasStopped() async { await mailbox.typingHasStopped.value() }

    func stopSwallowingKeys() { mailbox.leave { _ in mailbox.typingHasStopped.give(()) } }

    func expectSecrets(_ areExpected: Bool) { mailbox.leave { $0.expectsSecrets = areExpected } }

    func expectPartner(_ wait: PartnerWait?) { mailbox.leave { $0.wait = wait } }

    func rejoin() { mailbox.leave { ($0.hasLeftSafe, $0.wait) = (false, nil) } }

    func leaveSafe(because reason: LockReason) {
        mailbox.leave { work in
            if work.hasLeftSafe { return }
            work.leaveSafe()
            if reason == .you, !work.expectsSecrets { mailbox.typingHasStopped.give(()) }
            for question in work.questions { question.reply.give(.undecided) }
            work.commandRequest.take()?.give(nil)
        }
    }

    func flush() async {
        let drawn = Reply<Void>()
        mailbox.leave { work in
            work.meters = []
            work.flushes.append(drawn)
        }
        await drawn.value()
        await output.flush()
    }
}
