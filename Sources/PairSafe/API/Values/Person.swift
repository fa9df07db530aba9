/// The person at this machine, as the library sees them. The library never prints or reads a terminal.
public protocol Person: Sendable {
    /// Shows an event. Called from any thread; it should return quickly.
    func notify(_ event: Event)

    /// Asks a question. The task is cancelled when the question no longer matters.
    func answer(_ question: Question) async -> Answer
}

/// A decision that only the person can make.
public struct Question: Equatable, Sendable {
    /// What a question is about.
    @nonexhaustive
    public enum Topic: String, Sendable {
        /// Do the words match?
        case words
        /// What is the code on the new machine?
        case code
        /// Make the safe that the partner proposes?
        case create
        /// Which safe? Or: open the one that the partner chose?
        case safe
        /// May the partner export these items?
        case export
        /// May the partner mount the safe, for any program to read?
        case mount
        /// May the partner read more items of a strict safe?
        case read
        /// May the partner loosen the safe's policy?
        case policy
        /// Accept what was dropped into the inbox?
        case inbox
        /// Replace both halves?
        case rekey
        /// Delete what is left of a safe whose other half is destroyed?
        case cleanup
        /// Let existing safes follow a new pairing?
        case reattach
        /// Add removed items again, as new ones? A `no` to the partner deletes the copies that were kept of them.
        case restore
        /// Go on with less protection than the two machines had before? Words may just have been shown for this.
        case downgrade
        /// The partner is back after a failed link. Open the safe again? Only the command asks this.
        case reopen
    }

    /// The kind of answer that is wanted.
    @nonexhaustive
    public enum Form: Equatable, Sendable {
        /// `Answer.yes` or `Answer.no`.
        case yesOrNo
        /// `Answer.choice` with an index into these.
        case choice([String])
        /// `Answer.text`. Malformed text is asked for again.
        case text
    }

    /// What the question is about.
    public let topic: Topic
    /// The question in words. It may quote names, so escape it before it reaches a terminal.
    public let text: String
    /// The kind of answer that is wanted.
    public let form: Form
    /// True if the partner is asking for something, rather than this machine's own call.
    public let isPartnersRequest: Bool
    /// Set if the question is about items or drops.
    package let subject: Subject?
    /// True if the link brings it about, so that a script cannot have counted on it.
    package let isUnforeseen: Bool

    package init(
        _ topic: Topic, _ text: String, form: Form = .yesOrNo, isPartnersRequest: Bool = false,
        about subject: Subject? = nil, isUnforeseen: Bool = false
    ) {
        self.isUnforeseen = isUnforeseen
        self.subject = subject
        self.topic = topic
        self.text = text
        self.form = form
        self.isPartnersRequest = isPartnersRequest
    }
}

/// An answer to a `Question`. `no` declines a question of any form.
@nonexhaustive
public enum Answer: Equatable, Sendable {
    case yes, no
    /// Nobody answered. It declines like `no`, but never counts as a decision to delete.
    case undecided
    case choice(Int)
    case text(String)
}
