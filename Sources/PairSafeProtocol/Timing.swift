/// Every duration and count of attempts that the protocol fixes.
package enum Timing {
    package static let handshake: Duration = .seconds(5)
    package static let heartbeat: Duration = .milliseconds(500)
    /// A blackout costs up to two of these and two round trips besides its own length, and one of 1.6 s must fit.
    package static let pulse: Duration = .milliseconds(100)
    /// How long a safe that a failed link has locked waits for the partner.
    package static let reopening: Duration = .seconds(120)
    /// A safe locks this long after the sending of the newest heartbeat that came back.
    package static let presence: Duration = .seconds(2)
    /// The same for a connection on which no safe is open.
    package static let patience: Duration = .seconds(15)
    /// How long bulk data may queue on the way, ahead of a heartbeat.
    package static let queueing: Duration = .milliseconds(250)
    /// The machine with the higher instance name waits this long before it dials too.
    package static let secondDial: Duration = .seconds(1)
    /// How many guesses at the words, or at a move's code, one command allows.
    package static let attempts: Int = 3
}
