/// Why a call failed. Every throwing call of this library throws one of these.
public struct PairSafeError: Error, Equatable, Sendable, CustomStringConvertible {
    /// The broad classes of failure.
    @nonexhaustive
    public enum Kind: Equatable, Sendable {
        /// Anything that has no class of its own.
        case failed
        /// An argument is malformed, or does not say enough.
        case usage
        /// The passphrase does not open this machine's keys.
        case wrongPassphrase
        /// The other machine was not found in time.
        case notFound
        /// Words or a code did not match, or someone said no, or the other half is destroyed.
        case refused
        /// The safe is locked.
        case locked(LockReason)
        /// Stored data is damaged or from a newer version.
        case damaged
        /// The calling task was cancelled.
        case cancelled
    }

    /// The class of failure.
    public let kind: Kind
    /// A stable word for programs, such as `words-differ`.
    public let code: String
    /// What happened and what to do next. It may quote names, so escape it before it reaches a terminal.
    public let message: String

    package init(_ kind: Kind, _ code: String, _ message: String) {
        self.kind = kind
        self.code = code
        self.message = message
    }

    /// The same as `message`.
    public var description: String { message }
}
