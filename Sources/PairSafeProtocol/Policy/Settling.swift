import PairSafeCrypto

/// Finds out whether both machines hold the same set. Each speaks of its own only when all of that is durable.
package struct Settling: Sendable {
    package enum Effect: Equatable, Sendable {
        /// The partner waits for us, so what failed to come is worth another try.
        case retryFailedTransfers
    }

    /// One question of ours.
    package struct Round: Equatable, Sendable {
        fileprivate let number: Int
        fileprivate let lateChanges: Int
        /// Both sets, as the last round that counted found them.
        fileprivate var found: [Fingerprint?]
    }

    package enum Outcome: Equatable, Sendable {
        case same
        /// Begin another round after this one.
        case undecided(Round)
        /// Two rounds were alike, so retrying brings nothing.
        case different
    }

    private static let mostOwed: Int = 1000

    /// The partner's set at their latest question or answer.
    package private(set) var lastHeard: Fingerprint?
    package private(set) var owedAnswers: Int = 0
    private var asked: Int = 0
    private var answered: Int = 0
    /// Ours at our latest question, and theirs at their latest answer.
    private var ours: Fingerprint?
    private var theirs: Fingerprint?
    private var lateChanges: Int = 0

    package init() {}

    package mutating func receive(_ message: Message) throws(ProtocolError) -> [Effect] {
        switch message {
        case .settle(let set):
            (lastHeard, owedAnswers) = (set, min(owedAnswers + 1, Self.mostOwed))
            return [.retryFailedTransfers]
        case .settled(let set):
            (lastHeard, theirs, answered) = (set, set, min(answered + 1, asked))
            return []
        default:
            throw .outOfTurn
        }
    }

    package mutating func begin(after earlier: Round?) -> Round {
        asked += 1
        return Round(number: asked, lateChanges: lateChanges, found: earlier?.found ?? [])
    }

    /// Call these two only once nothing more is on its way here.
    package mutating func question(about set: Fingerprint) -> Message {
        ours = set
        return .settle(set)
    }

    package mutating func answers(about set: Fingerprint) -> [Message] {
        defer { owedAnswers = 0 }
        return Array(repeating: .settled(set), count: owedAnswers)
    }

    /// Our set has changed because of what the partner has come to hold, so a round under way proves nothing.
    package mutating func noteLateChange() { lateChanges += 1 }

    /// Nil until the partner has answered.
    package func outcome(of round: Round) -> Outcome? {
        guard answered >= round.number else { return nil }
        guard lateChanges == round.lateChanges else { return .undecided(round) }
        guard ours != theirs else { return .same }
        var next = round
        next.found = [ours, theirs]
        return next == round ? .different : .undecided(next)
    }
}
