import PairSafeSystem

/// Whether the system's Avahi daemon can be used.
package enum DaemonState: Sendable {
    case running, absent, frozen

    private static let patience: Duration = .seconds(3)

    /// A call to a frozen daemon blocks for 25 seconds, so it gets a thread that can be left behind.
    package static func probe() -> DaemonState {
        let scheduler = SystemScheduler()
        let answer = Monitor<DaemonState?>(nil, on: scheduler)
        scheduler.spawn("daemon probe") {
            let loop = try? EventLoop(wokenBy: Doorbell())
            let isRunning = loop.flatMap { try? DaemonResponder(on: $0) } != nil
            answer.update { $0 = isRunning ? .running : .absent }
        }
        return answer.wait(until: scheduler.now + patience) { $0 } ?? .frozen
    }
}
