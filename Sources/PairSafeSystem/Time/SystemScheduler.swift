import Glibc

/// The real clock and POSIX threads.
package struct SystemScheduler: Scheduler {
    package init() {}

    package var now: Duration { readClock(CLOCK_BOOTTIME) }
    package var date: Int64 { readClock(CLOCK_REALTIME).components.seconds }

    package func makeCondition() -> any Condition { ThreadCondition() }

    package func spawn(_ name: String, _ body: @escaping @Sendable () -> Void) {
        let start = Unmanaged.passRetained(ThreadStart(body)).toOpaque()
        var thread = pthread_t()
        let entry: @convention(c) (UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer? = { start in
            if let start { Unmanaged<ThreadStart>.fromOpaque(start).takeRetainedValue().body() }
            return nil
        }
        // Our threads are few and bounded, so a shortage is the system's and passes.
        while pthread_create(&thread, nil, entry, start) != 0 { usleep(50_000) }
        pthread_detach(thread)
    }
}

private func readClock(_ clock: clockid_t) -> Duration {
    var time = timespec()
    clock_gettime(clock, &time)
    return .seconds(time.tv_sec) + .nanoseconds(time.tv_nsec)
}

private final class ThreadStart {
    let body: @Sendable () -> Void
    init(_ body: @escaping @Sendable () -> Void) { self.body = body }
}

private final class ThreadCondition: Condition, @unchecked Sendable {
    /// Timed waits do not count suspended time, so they are kept short and the caller reads the clock again.
    private static let longestTimedWait: Duration = .milliseconds(250)

    private let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
    private let condition: UnsafeMutablePointer<pthread_cond_t> = .allocate(capacity: 1)

    init() {
        var attributes = pthread_condattr_t()
        pthread_condattr_init(&attributes)
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC)
        pthread_cond_init(condition, &attributes)
        pthread_condattr_destroy(&attributes)
        pthread_mutex_init(mutex, nil)
    }

    deinit {
        pthread_cond_destroy(condition)
        pthread_mutex_destroy(mutex)
        condition.deallocate()
        mutex.deallocate()
    }

    func lock() { pthread_mutex_lock(mutex) }
    func unlock() { pthread_mutex_unlock(mutex) }
    func broadcast() { pthread_cond_broadcast(condition) }

    func wait(until deadline: Duration?) {
        guard let deadline else {
            pthread_cond_wait(condition, mutex)
            return
        }
        let remaining = min(max(deadline - readClock(CLOCK_BOOTTIME), .zero), Self.longestTimedWait)
        let (seconds, attoseconds) = (readClock(CLOCK_MONOTONIC) + remaining).components
        var end = timespec(tv_sec: Int(seconds), tv_nsec: Int(attoseconds / 1_000_000_000))
        pthread_cond_timedwait(condition, mutex, &end)
    }
}
