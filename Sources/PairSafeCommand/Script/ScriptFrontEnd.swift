import PairSafe
import PairSafeSystem

/// Lines in, and lines of text or JSON out.
final class ScriptFrontEnd: FrontEnd {
    private struct State {
        var input: ScriptInput = ScriptInput()
        var questions: [Int: Reply<Answer>] = [:]
        var commandRequest: Reply<[UInt8]?>?
        var isReading: Bool = false
        var prompt: SafePrompt?
        var hasLeftSafe: Bool = false
        var wait: PartnerWait?
        var meters: [TransferProgress.Activity: ProgressBar] = [:]
    }

    /// Reading pauses at this many waiting lines, so that `yes | pairsafe` does not fill the memory.
    private static let mostHeldLines: Int = 100_000
    private static let longestLine: Int = 4 << 20
    /// Text may be going to a log, which ten lines a second would flood.
    private static let progressInterval: Duration = .seconds(2)

    let isInteractive: Bool = false
    let isJSON: Bool
    private let output: OutputQueue
    private let colouredStreams: [BorrowedStream] = [.output, .errors].filter(\.showsColour)
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())
    private let caughtUp: Reply<Void> = Reply()

    init(isJSON: Bool, output: OutputQueue) {
        self.isJSON = isJSON
        self.output = output
    }

    func show(_ messages: [Output]) {
        var (bytes, stream): ([UInt8], BorrowedStream) = ([], .output)
        for message in messages {
            if isJSON {
                message.event?.appendLine(to: &bytes)
                continue
            }
            let wanted: BorrowedStream = message.tone.isResult ? .output : .errors
            if wanted != stream {
                output.write(bytes, to: stream)
                (bytes, stream) = ([], wanted)
            }
            message.appendText(to: &bytes, inColour: colouredStreams.contains(stream))
        }
        output.write(bytes, to: stream)
    }

    func show(_ progress: TransferProgress) {
        let now = SystemScheduler().now
        let event = JSONEvent(
            "progress",
            [
                "done": progress.done, "total": progress.total, "activity": progress.activity.name,
                "items": progress.items,
            ])
        state.withLock { state in
            if state.hasLeftSafe { return }
            if isJSON { return show(Output(event, [])) }
            var meter = state.meters[progress.activity] ?? ProgressBar(progress, at: now)
            defer { state.meters[progress.activity] = progress.done < progress.total ? meter : nil }
            guard now - meter.updated >= Self.progressInterval else { return }
            meter.record(progress, at: now)
            show(.hint(meter.line(partner: state.prompt?.partner, width: 0)))
        }
    }

    func page(_ messages: [Output]) async { show(messages) }

    func ask(_ query: Query) async -> Answer {
        let reply = Reply<Answer>()
        let id: Int? = change { state in
            if state.hasLeftSafe, state.wait?.searchHasBegun.isGiven != true { return nil }
            let (id, effects) = state.input.ask(query)
            state.questions[id] = reply
            show(Self.message(asking: query, id: id))
            apply(effects, to: &state)
            return id
        }
        guard let id else { return .undecided }
        startReading()
        let answer = await reply.value()
        change { state in
            state.input.withdraw(id)
            state.questions[id] = nil
        }
        return answer ?? .undecided
    }

    func enter(_ prompt: SafePrompt) async {
        change { $0.prompt = prompt }
        startReading()
        // Commands that are already waiting must count as unrun even if the safe locks at once.
        await caughtUp.value()
    }

    func nextCommand() async -> [UInt8]? {
        let reply = Reply<[UInt8]?>()
        change { $0.commandRequest = reply }
        return await reply.value() ?? nil
    }

    func leaveSafe(because reason: LockReason) {
        change { state in
            state.hasLeftSafe = true
            for reply in state.questions.values { reply.give(.undecided) }
        }
    }

    func expectPartner(_ wait: PartnerWait?) { change { $0.wait = wait } }

    func rejoin() { change { ($0.hasLeftSafe, $0.wait) = (false, nil) } }

    var unrunCommands: [[UInt8]] { state.withLock { $0.input.unrunCommands } }

    func flush() async { await output.flush() }

    /// Changes the state, then hands out a command if one is wanted and there.
    @discardableResult
    private func change<Result>(_ body: (inout State) -> Result) -> Result {
        state.update { state in
            let result = body(&state)
            guard let request = state.commandRequest else { return result }
            let line = state.hasLeftSafe ? nil : state.input.nextCommand()
            if line != nil || state.hasLeftSafe || state.input.hasEnded {
                request.give(line)
                state.commandRequest = nil
            }
            return result
        }
    }

    private func apply(_ effects: [ScriptInput.Effect], to state: inout State) {
        for effect in effects {
            switch effect {
            case .answer(let id, let answer):
                state.questions[id]?.give(answer)
            case .misfit(let id):
                show(.notice("answer-ignored", "Question \(id) is not waiting for that answer.", tone: .warning))
            }
        }
    }

    /// Input is left alone until it is needed: it may hold the passphrase, or belong to a loop around this program.
    private func startReading() {
        let wasReading = state.withLock { state in
            defer { state.isReading = true }
            return state.isReading
        }
        if !wasReading { SystemScheduler().spawn("input") { [self] in readInput() } }
    }

    private func readInput() {
        var (partial, source) = ([UInt8](), ScriptSource())
        while true {
            if !BorrowedStream.input.isReadable { caughtUp.give(()) }
            guard let input = BorrowedStream.input.read() else { break }
            let bytes = source.decode(input)
            var lines = bytes.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false).map(Array.init)
            lines[0] = partial + lines[0]
            // A NUL makes the prompt refuse the line, rather than run what is left of it.
            if lines[0].count > Self.longestLine { lines[0] = lines[0].prefix(Self.longestLine) + [0] }
            partial = lines.removeLast()
            change { state in
                for line in lines { apply(state.input.receive(line), to: &state) }
            }
            caughtUp.give(())
            state.wait { $0.input.heldCount < Self.mostHeldLines ? () : nil }
        }
        change { apply($0.input.receive(partial + source.rest) + $0.input.end(), to: &$0) }
        caughtUp.give(())
    }

    private static func message(asking query: Query, id: Int) -> Output {
        var event = JSONEvent("ask", ["id": id, "topic": query.topic, "text": query.text])
        event.add("from_partner", query.isPartnersRequest)
        if case .choice(let names) = query.form { event.add("choices", names) }
        let hint = query.form == .yesOrNo ? " [yes \(id) / no \(id)]" : ""
        return Output(event, [query.text + hint] + query.menu, tone: .highlightedNews)
    }
}
