import Synchronization

/// What has changed in an open safe. It says only where to look again.
package enum SafeChange: Sendable {
    /// `items()` or `trashedItems()` would differ.
    case items
    /// More or fewer items are on their way here.
    case transit
    /// The link has become slow, or quick again.
    case link
    /// Export or the limit on reads.
    case rules
    case locked
}

/// Passes each change on to whoever follows them, on the thread that made it.
package final class ChangeFeed: Sendable {
    private let followers: Mutex<[ObjectIdentifier: @Sendable (SafeChange) -> Void]> = Mutex([:])

    /// `handler` must not block.
    package func add(_ follower: AnyObject, handler: @escaping @Sendable (SafeChange) -> Void) {
        followers.withLock { $0[ObjectIdentifier(follower)] = handler }
    }

    package func remove(_ follower: AnyObject) { followers.withLock { $0[ObjectIdentifier(follower)] = nil } }

    func post(_ change: SafeChange) { for handler in followers.withLock({ Array($0.values) }) { handler(change) } }
}
