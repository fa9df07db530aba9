/// The outcome of one check of this machine.
package struct Finding: Sendable {
    package enum Subject: String, Sendable {
        case interfaces, multicast, daemon, port, neighbours, permissions, disk, swap, programs, confinement, heic, fuse
        case formats
        case postQuantum = "post-quantum"
    }

    package enum Verdict: String, Sendable {
        case ok
        /// Safes work, but something is missing or less safe than it could be.
        case warning
        /// Finding the other machine, or using a safe, will fail.
        case problem
    }

    package let subject: Subject
    package let verdict: Verdict
    package let message: String
    /// What to do. Empty if nothing needs doing.
    package let advice: String

    package init(_ subject: Subject, _ verdict: Verdict, _ message: String, advice: String = "") {
        self.subject = subject
        self.verdict = verdict
        self.message = message
        self.advice = advice
    }
}
