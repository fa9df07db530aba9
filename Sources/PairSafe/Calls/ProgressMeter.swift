import PairSafeSystem

/// Thins progress out to one activity at a time, and to ten events a second at most.
final class ProgressMeter: Sendable {
    /// Five a second, and each may be followed by the event that ends its work.
    private static let interval: Duration = .milliseconds(210)
    /// What the person asked for comes before what goes on in the background.
    private static let precedence: [TransferProgress.Activity] = [
        .adding, .exporting, .verifying, .reading, .backingUp, .restoring, .receiving, .partnerAdding, .sending,
    ]

    private struct State {
        var active: Set<TransferProgress.Activity> = []
        var shown: Set<TransferProgress.Activity> = []
        var next: Duration = .zero
    }

    private let call: CallContext
    private let state: Monitor<State>

    init(_ call: CallContext) {
        self.call = call
        state = Monitor(State(), on: call.scheduler)
    }

    /// Work ends with a report in which `done` has reached `total`. Returns true if the report was shown.
    @discardableResult
    func report(_ activity: TransferProgress.Activity, items: Int, done: Int, total: Int) -> Bool {
        let now = call.scheduler.now
        let isShown = state.withLock { state in
            guard done < total else {
                state.active.remove(activity)
                return state.shown.remove(activity) != nil
            }
            state.active.insert(activity)
            guard now >= state.next, Self.precedence.first(where: state.active.contains) == activity else {
                return false
            }
            state.next = now + Self.interval
            state.shown.insert(activity)
            return true
        }
        if isShown {
            call.person.notify(
                .progress(TransferProgress(activity: activity, items: items, done: min(done, total), total: total)))
        }
        return isShown
    }
}

/// One piece of work on a meter.
struct Tally {
    let meter: ProgressMeter
    let activity: TransferProgress.Activity
    var items: Int = 0
    var total: Int = 0
    private(set) var done: Int = 0

    init(_ activity: TransferProgress.Activity, on meter: ProgressMeter, items: Int = 0, total: Int = 0) {
        self.meter = meter
        self.activity = activity
        self.items = items
        self.total = total
    }

    /// Stays short of the end until `finish`, since flushing is still to come.
    @discardableResult
    mutating func advance(by bytes: Int) -> Bool {
        done += bytes
        return total > 0 && meter.report(activity, items: items, done: min(done, total - 1), total: total)
    }

    mutating func finish() {
        meter.report(activity, items: items, done: total, total: total)
        (items, total, done) = (0, 0, 0)
    }
}
