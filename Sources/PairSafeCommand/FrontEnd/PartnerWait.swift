import PairSafe
import PairSafeSystem

/// The time from a lock by a failed link until the safe opens again, or that is given up.
final class PartnerWait: Sendable {
    static let keyName: String = "Ctrl-O"
    static let key: Unicode.Scalar = "\u{0f}"

    let abandoned: Reply<Void> = Reply()
    /// Given once the locked safe can ask nothing more, so that a question must be the new opening's.
    let searchHasBegun: Reply<Void> = Reply()
    private let keyPress: Monitor<Reply<Void>?> = Monitor(nil, on: SystemScheduler())

    /// Only a press after `announce` counts. False if the task is cancelled first.
    func awaitKey(after announce: () -> Void) async -> Bool {
        let press = Reply<Void>()
        keyPress.withLock { $0 = press }
        announce()
        return await press.value() != nil
    }

    func noteKey() { keyPress.withLock { $0.take() }?.give(()) }
}
