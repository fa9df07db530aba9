import PairSafeSystem

/// Notices when this machine's person has walked away.
final class Idleness: Sendable {
    private static let longestWarning: Duration = .seconds(60)

    private let call: CallContext
    private let state: Monitor<(lastActivity: Duration, busy: Int)>

    init(call: CallContext) {
        self.call = call
        state = Monitor((call.scheduler.now, 0), on: call.scheduler)
    }

    func noteActivity() { state.withLock { $0.lastActivity = call.scheduler.now } }

    func whileBusy<Value>(_ work: () throws -> Value) rethrows -> Value {
        state.withLock { $0.busy += 1 }
        defer { state.withLock { $0 = (call.scheduler.now, $0.busy - 1) } }
        return try work()
    }

    /// Warns, and then calls `expire`, unless the call is cancelled first.
    func watch(limit: Duration, warningAlso connection: Connection, expire: @escaping @Sendable () -> Void) {
        let limit = min(limit, .seconds(1 << 32))
        let warning = min(limit / 4, Self.longestWarning)
        call.scheduler.spawn("idle") { [self] in
            var warnedAbout: Duration?
            while true {
                let now = call.scheduler.now
                let since = state.withLock { $0.busy > 0 ? now : $0.lastActivity }
                if now >= since + limit { return expire() }
                if now >= since + limit - warning && warnedAbout != since {
                    warnedAbout = since
                    let seconds = max(Int(((since + limit - now) / .seconds(1)).rounded()), 1)
                    call.person.notice(
                        .idle, "The safe locks in \(counted(seconds, "second")) unless you do something.")
                    if connection.session.features.contains(.idleNews) {
                        connection.send(.idleWarning(seconds: UInt8(clamping: seconds)))
                    }
                }
                let next = since + limit - (warnedAbout == since ? .zero : warning)
                do { try call.pause(until: next) } catch { return }
            }
        }
    }
}
