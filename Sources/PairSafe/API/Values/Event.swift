/// Something that the person at this machine should see.
@nonexhaustive
public enum Event: Equatable, Sendable {
    /// This machine is looking for the other. The port is where it listens, or the one it dials.
    case waiting(port: UInt16)
    /// Three words to compare aloud. A question with the topic `words` follows.
    case words([String], WordsReason)
    /// The six digits to type on the old machine in a move.
    case code(String)
    /// How far a long piece of work is. Comes at most ten times a second.
    case progress(TransferProgress)
    /// News that needs no answer, with a stable word for programs. Escape the message before it reaches a terminal.
    case notice(code: String, message: String)
}

/// Why words are being compared.
@nonexhaustive
public enum WordsReason: String, Sendable {
    /// Two strangers are pairing.
    case pairing
    /// One of the two has moved to a new machine.
    case newMachine = "new-machine"
    /// The safe asks for words at every opening.
    case opening
    /// The connection has less protection than before. The question that follows has the topic `downgrade`.
    case downgrade
    /// The safe has the nearby rule, and this link does not pass it.
    case notNearby = "not-nearby"
}

/// Why a safe locked.
@nonexhaustive
public enum LockReason: String, Sendable {
    /// This machine's person locked it.
    case you
    /// The partner locked it, or was idle.
    case partnerLeft = "partner-left"
    /// No heartbeat came back for two seconds, or none by TCP for fifteen.
    case partnerSilent = "partner-silent"
    /// The connection dropped, or carried something that it should not.
    case connectionLost = "connection-lost"
    /// This machine's person did nothing for too long.
    case idle

    /// True if nobody chose the lock.
    package var isCutOff: Bool { self == .partnerSilent || self == .connectionLost }
}

/// How far a long piece of work is.
public struct TransferProgress: Equatable, Sendable {
    /// The kinds of work.
    @nonexhaustive
    public enum Activity: Sendable {
        case adding, exporting, verifying, sending, receiving, backingUp, restoring
        /// The partner is adding files on their machine; receiving follows.
        case partnerAdding
        /// Items are being read for their text or their looks.
        case reading
    }

    /// What is being done.
    public let activity: Activity
    /// How many items the work covers so far.
    public let items: Int
    /// Bytes finished. The work is over when this equals `total`.
    public let done: Int
    /// Bytes in all, which may grow.
    public let total: Int
}
