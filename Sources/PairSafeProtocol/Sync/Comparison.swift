import PairSafeCrypto

/// Finds what the other machine has and we lack, for bytes in proportion to the difference. Each side runs its own.
package struct Comparison: Sendable {
    /// What one answer showed.
    package struct Outcome: Sendable {
        package var learned: [SetEntry] = []
        /// Ours that the other machine did not have when it first answered.
        package var lacked: [SetEntry] = []
        package var questions: [Message] = []
    }

    private static let mostOutstanding: Int = 32

    /// Nil stands for a probe.
    private var asked: Queue<Prefix?> = Queue()
    /// A stack, so that going depth first bounds it whatever the other side answers.
    private var toAsk: [(Prefix, Fingerprint)] = []
    package private(set) var probesSent: Int = 0
    package private(set) var probesAnswered: Int = 0

    package init() {}

    package var isFinished: Bool { asked.count == probesSent - probesAnswered }

    package mutating func start(own: Fingerprint) -> Message {
        asked.append(.everything)
        return .compare(.everything, own)
    }

    /// A question whose answer says nothing, but comes behind every change that the other side has announced.
    package mutating func probe() -> Message {
        asked.append(nil)
        probesSent += 1
        return .compare(.probe, Fingerprint())
    }

    /// `own` is called only if the sets differ, so equal sets are never sorted.
    package mutating func receive(_ difference: Difference, own: () -> Inventory) throws(ProtocolError) -> Outcome {
        guard let question = asked.popFirst() else { throw .outOfTurn }
        var outcome = Outcome()
        switch (question, difference) {
        case (nil, _):
            probesAnswered += 1
        case (let prefix?, .entries(let entries)):
            outcome.learned = entries
            guard !entries.isEmpty else { break }
            let theirs = Set(entries.lazy.map(\.id))
            outcome.lacked = own().entries(under: prefix).filter { !theirs.contains($0.id) }
        case (let prefix?, .branches(let fingerprints)):
            let inventory = own()
            for (branch, theirs) in zip(prefix.branches, fingerprints) {
                if theirs.count == 0 {
                    outcome.lacked += inventory.entries(under: branch)
                } else if case let ours = inventory.fingerprint(under: branch), ours != theirs {
                    toAsk.append((branch, ours))
                }
            }
        }
        while asked.count - (probesSent - probesAnswered) < Self.mostOutstanding, let (branch, ours) = toAsk.popLast() {
            asked.append(branch)
            outcome.questions.append(.compare(branch, ours))
        }
        return outcome
    }
}
