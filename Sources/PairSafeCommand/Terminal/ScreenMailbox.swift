import PairSafe
import PairSafeSystem

/// Where other threads leave work for the screen's thread.
final class ScreenMailbox: Sendable {
    struct OpenQuestion: Sendable {
        let query: Query
        let reply: Reply<Answer>
    }

    struct Takeover: Sendable {
        let body: @Sendable (RawScreen) -> Void
        let finished: Reply<Void>
    }

    struct Work {
        var messages: [Output] = []
        var meters: [ProgressBar] = []
        var questions: [OpenQuestion] = []
        var takeovers: [Takeover] = []
        var commandRequest: Reply<[UInt8]?>?
        var flushes: [Reply<Void>] = []
        /// Set while a safe is open.
        var prompt: SafePrompt?
        var hasLeftSafe: Bool = false
        var wait: PartnerWait?
        /// While set, keys are swallowed after any lock.
        var expectsSecrets: Bool = false
        /// News from while the safe was opening, which the alternate screen would hide.
        var newsOfOpening: [Output] = []
        /// News from between a lock and `leaveSafe`, which would vanish with the safe's screen.
        private var newsOfLock: [Output] = []

        /// A command can notice a lock, and say what became of its work, before the front end is told.
        mutating func post(_ message: Output, afterLock isLocked: Bool) {
            if isLocked, prompt != nil, message.outlivesSafe {
                newsOfLock.append(message)
            } else {
                messages.append(message)
            }
        }

        /// Of what is not drawn yet, keeps only what the ordinary screen may show.
        mutating func leaveSafe() {
            messages = messages.filter(\.outlivesSafe) + newsOfLock
            (prompt, hasLeftSafe, meters, newsOfLock) = (nil, true, [], [])
        }

        /// A partner's request waits until `isResting`.
        mutating func nextQuestion(isResting: Bool) -> OpenQuestion? {
            questions.removeAll { $0.reply.isGiven }
            return questions.first { isResting || !$0.query.isPartnersRequest }
        }
    }

    let bell: WakeUpPipe
    let typingHasStopped: Reply<Void> = Reply()
    private let work: Monitor<Work> = Monitor(Work(), on: SystemScheduler())

    init() throws(SystemError) { bell = try WakeUpPipe() }

    var prompt: SafePrompt? { work.withLock { $0.prompt } }

    /// True after a lock that the person did not ask for, until they have stopped typing or the safe is open again.
    var isSwallowingKeys: Bool { work.withLock { $0.hasLeftSafe && !typingHasStopped.isGiven } }

    /// How long the screen may sleep: bars go stale and pauses in typing end without a ring.
    var patience: Int32? { work.withLock { $0.meters.isEmpty && $0.questions.isEmpty ? nil : 100 } }

    func leave(_ change: (inout Work) -> Void) {
        work.withLock(change)
        bell.ring()
    }

    func take<Result>(_ change: (inout Work) -> Result) -> Result { work.withLock(change) }
}
