import PairSafe

/// How the program talks with whoever runs it: a person at a terminal, or a script.
protocol FrontEnd: Sendable {
    var isInteractive: Bool { get }

    /// These two never block, and may be called from any thread.
    func show(_ messages: [Output])
    func show(_ progress: TransferProgress)

    /// Shows results that may not fit on a screen.
    func page(_ messages: [Output]) async

    /// A cancelled task withdraws the question, and gets `undecided`.
    func ask(_ query: Query) async -> Answer

    func enter(_ prompt: SafePrompt) async

    /// Nil at the end of input, and after `leaveSafe`.
    func nextCommand() async -> [UInt8]?

    /// Takes the safe off the screen at once, and leaves open questions `undecided`. Idempotent.
    func leaveSafe(because reason: LockReason)

    /// Call before `leaveSafe` if the safe may open again, and with nil when it will not after all.
    func expectPartner(_ wait: PartnerWait?)

    /// Undoes `leaveSafe`, for the safe that has opened again.
    func rejoin()

    /// The lines of a script that were never handed out.
    var unrunCommands: [[UInt8]] { get }

    /// Returns once everything shown so far has been written.
    func flush() async
}

extension FrontEnd {
    func show(_ message: Output) { show([message]) }
}

/// What a front end needs of the open safe.
struct SafePrompt: Sendable {
    let name: String
    let partner: String
    let complete: @Sendable (_ lineBeforeCursor: [UInt8]) -> Completion
    let noteActivity: @Sendable () -> Void
    /// Returns false if no command was running.
    let cancelCommand: @Sendable () -> Bool
    let lock: @Sendable () -> Void
    /// True a moment before `leaveSafe` is called.
    let isLocked: @Sendable () -> Bool
}

/// A question of the library's, or of the program's own.
struct Query: Equatable, Sendable {
    enum Form: Equatable, Sendable {
        case yesOrNo
        case choice([String])
        /// The code of a move.
        case code
        /// Any line at all, even one that reads as `yes` or as a command: a safe may be called that.
        case line
    }

    let topic: String
    let text: String
    var form: Form = .yesOrNo
    var isPartnersRequest: Bool = false
    /// A script cannot have counted on it, so it must take none of the script's numbers or answers.
    var isUnforeseen: Bool = false
    /// What Enter alone answers at a terminal, if not a plain refusal.
    var usualAnswer: Answer?

    /// What a typed line means as an answer, if anything.
    func answer(from line: String) -> Answer? {
        switch form {
        case .line:
            return .text(line)
        case .yesOrNo:
            return Answer(yesOrNo: line)
        case .choice(let names):
            if let index = names.firstIndex(of: line) { return .choice(index) }
            if let number = Int(line), number >= 1, number <= names.count { return .choice(number - 1) }
            return Answer(yesOrNo: line) == .no ? .no : nil
        case .code:
            guard let answer = Answer(yesOrNo: line) else { return line.isEmpty ? nil : .text(line) }
            return answer == .no ? .no : nil
        }
    }

    var menu: [String] {
        guard case .choice(let names) = form else { return [] }
        return names.enumerated().map { "  \($0.offset + 1). \($0.element)" }
    }
}

extension Query {
    init(_ question: Question) {
        let form: Form =
            switch question.form {
            case .yesOrNo: .yesOrNo
            case .choice(let names): .choice(names)
            case .text: .code
            }
        self.init(
            topic: question.topic.rawValue, text: question.text, form: form,
            isPartnersRequest: question.isPartnersRequest, isUnforeseen: question.isUnforeseen,
            usualAnswer: question.topic == .restore && question.isPartnersRequest ? .undecided : nil)
    }
}

extension Answer {
    init?(yesOrNo word: some StringProtocol) {
        switch word.lowercased() {
        case "y", "yes": self = .yes
        case "n", "no": self = .no
        default: return nil
        }
    }
}
