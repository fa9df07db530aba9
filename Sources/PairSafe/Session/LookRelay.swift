import PairSafeProtocol
import Synchronization

/// Carries the steps of looking together between the partner and a front end that can do that.
package final class LookRelay: Sendable {
    private let context: SessionContext
    private let follower: Mutex<(@Sendable (SharedLook) -> Void)?> = Mutex(nil)

    init(_ context: SessionContext) { self.context = context }

    /// False if the partner's program does not know these messages.
    package var isPossible: Bool { context.conversation.session.features.contains(.lookTogether) }

    /// `handler` must not block.
    package func listen(_ handler: @escaping @Sendable (SharedLook) -> Void) { follower.withLock { $0 = handler } }

    package func send(_ step: SharedLook) { if isPossible { context.connection.send(.look(step)) } }

    /// A terminal declines at once, so that the partner does not wait.
    func receive(_ step: SharedLook) {
        if let handler = follower.withLock({ $0 }) { handler(step) } else if step == .invite { send(.leave) }
    }
}
