import PairSafe
import PairSafeSystem

/// The password that was typed for one PDF, for as long as that is on the screen.
final class PasswordSlot: Sendable {
    private let state: Monitor<(password: Passphrase?, attempts: Int)> = Monitor((nil, 0), on: SystemScheduler())

    var current: (password: Passphrase?, attempts: Int) { state.withLock { $0 } }

    func fill(with password: Passphrase) { state.withLock { $0 = (password, $0.attempts + 1) } }
}
