import PairSafe
import PairSafeSystem

/// Stands between the library and the front end: puts events into words, and gives the answers known in advance.
final class FrontEndPerson: Person {
    private let frontEnd: any FrontEnd
    private let invocation: Invocation
    /// Set for the person of a reopening.
    private let wait: PartnerWait?
    private let latestPort: Monitor<UInt16?> = Monitor(nil, on: SystemScheduler())
    private let scannedCode: Monitor<String?> = Monitor(nil, on: SystemScheduler())
    private let safeIsShown: Reply<Void> = Reply()
    private let earlyNotices: Monitor<[Output]> = Monitor([], on: SystemScheduler())

    init(frontEnd: any FrontEnd, invocation: Invocation, wait: PartnerWait? = nil) {
        self.wait = wait
        self.frontEnd = frontEnd
        self.invocation = invocation
    }

    /// Where this machine last listened, or dialled.
    var port: UInt16? { latestPort.withLock { $0 } }

    private var isReopening: Bool { wait != nil && !safeIsShown.isGiven }

    func answerNextCodeQuestion(with code: String) { scannedCode.withLock { $0 = code } }

    func notify(_ event: Event) {
        switch event {
        case .waiting(let port):
            latestPort.withLock { $0 = port }
            frontEnd.show(Output(JSONEvent("waiting", ["port": Int(port)]), [waiting(on: port)], tone: .news))
        case .words(let words, let reason):
            let event = JSONEvent("words", ["words": words, "reason": reason.rawValue])
            let line = "    " + words.joined(separator: "   ")
            show([.hint(Self.introduction(for: reason)), Output(event, [line], tone: .highlightedNews)])
        case .code(let code):
            frontEnd.show(messages(showing: code))
        case .progress(let progress):
            frontEnd.show(progress)
        case .notice(NoticeCode.unfinishedAdd.rawValue, _) where wait != nil:
            break  // It is about to go on.
        case .notice(let code, let message):
            earlyNotices.withLock { early in
                let waits = !safeIsShown.isGiven && NoticeCode(rawValue: code)?.waitsForOpenSafe == true
                var notice = Output.notice(code, message)
                notice.outlivesSafe = NoticeCode(rawValue: code)?.outlivesSafe == true
                if waits { early.append(notice) } else { show([notice]) }
            }
        }
    }

    /// What a reopening says before its safe is shown goes where an opening's would: on the ordinary screen.
    private func show(_ messages: [Output]) {
        frontEnd.show(
            messages.map {
                var message = $0
                message.outlivesSafe = message.outlivesSafe || isReopening
                return message
            })
    }

    func noteSafeIsShown() {
        earlyNotices.withLock { early in
            frontEnd.show(early)
            early = []
            safeIsShown.give(())
        }
    }

    func answer(_ question: Question) async -> Answer {
        if question.topic == .reopen, let wait {
            guard frontEnd.isInteractive else { return .yes }
            let isPressed = await wait.awaitKey {
                show([.hint("\(question.text) Both press \(PartnerWait.keyName) to open the safe again.")])
            }
            if isPressed { show([.hint("Opening as soon as you both have...")]) }
            return isPressed ? .yes : .undecided
        }
        // Asking would put names on the ordinary screen, and read input that is not ours.
        if question.isPartnersRequest, invocation.command == .get { return .undecided }
        if question.isPartnersRequest, question.topic != .create, await safeIsShown.value() == nil { return .undecided }
        if question.form == .yesOrNo, invocation.allowed.contains(question.topic.rawValue) {
            frontEnd.show(.notice("allowed", "\(question.text) Yes, by --allow \(question.topic.rawValue)."))
            return .yes
        }
        // A question here would take the number that the script means for another.
        if question.topic == .downgrade, !frontEnd.isInteractive { return .no }
        // A code is good for one attempt, so the next one is typed.
        if question.topic == .code, let code = scannedCode.withLock({ $0.take() }) { return .text(code) }
        var query = Query(question)
        query.isUnforeseen = query.isUnforeseen || isReopening
        return await frontEnd.ask(query)
    }

    private func waiting(on port: UInt16) -> String {
        let isMove = invocation.command == .moveSend || invocation.command == .moveReceive
        let other = isMove ? "your other machine" : "your partner"
        return switch invocation.rendezvous.route {
        case .discover: "Looking for \(other) on this network..."
        case .listen: "Waiting for \(other) on port \(port)..."
        case .connect(let host, _): "Calling \(other) at \(host), port \(port)..."
        }
    }

    private static func introduction(for reason: WordsReason) -> String {
        let request = "Say these words aloud. Both screens must show:"
        return reason == .newMachine ? "One of you is on a new machine. " + request : request
    }

    private func messages(showing code: String) -> [Output] {
        let spaced = "    \(code.prefix(3)) \(code.dropFirst(3))"
        let text = [
            .hint("On the old machine, run \"pairsafe move send\" and give it this code:"),
            Output(JSONEvent("code", ["code": code]), [spaced], tone: .highlightedResult),
        ]
        guard invocation.arguments.has(.qr), let rows = QRCode.rows(for: code) else { return text }
        return text + [Output(JSONEvent("qr", ["rows": rows]), rows, tone: .picture)]
    }
}
