import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem
import PairSafeWire

/// The video, sound or motion that the viewer plays.
final class Screening: Sendable {
    private struct State {
        /// Rises when a projector is stopped, so that its last frames are not shown over the next item.
        var run: Int = 0
        var isRunning: Bool = false
        var projector: Projector?
        var isPaused: Bool = false
    }

    private let safe: OpenSafe
    private let person: WindowPerson
    private let link: WindowLink
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    init(in safe: OpenSafe, person: WindowPerson, link: WindowLink) {
        (self.safe, self.person, self.link) = (safe, person, link)
        safe.whenLocked { [weak self] in self?.stop() }
    }

    var isRunning: Bool { state.withLock { $0.isRunning } }

    func stop() {
        state.withLock { state in
            state.projector?.stop()
            state = State(run: state.run + 1)
        }
    }

    func pause() { state.withLock { $0.projector }?.setPaused(true) }
    func seek(toThousandths share: Int) {
        state.withLock { $0.projector }?.seek(toThousandths: max(0, min(share, 1_000)))
    }

    /// Starts, pauses or goes on.
    func toggle(_ item: Item, from start: Int, within box: Extent) {
        let before = state.withLock { state in
            defer { state.isRunning = true }
            return state
        }
        if before.isRunning { return before.projector?.setPaused(!before.isPaused) ?? () }
        SystemScheduler().spawn("screening") { [self] in
            do {
                let projector = try Projector(ContentPart(of: safe.reader(of: item), from: start), within: box) {
                    [weak self] in
                    self?.report($0, of: before.run)
                }
                state.withLock { if $0.run == before.run { $0.projector = projector } }
            } catch {
                report(.failure(.describing(error)), of: before.run)
            }
        }
    }

    private func report(_ result: Result<Projector.Moment, PairSafeError>, of run: Int) {
        guard state.withLock({ $0.run == run }) else { return }
        switch result {
        case .failure(let error):
            stop()
            person.remark(error.message)
        case .success(let moment):
            if !moment.isPaused { safe.noteActivity() }
            var footage = Footage()
            // A slow window loses frames, not time.
            footage.pixels = link.isBehind && !moment.isPaused ? nil : moment.frame.map(Pixels.init)
            (footage.thousandths, footage.isPaused) = (
                min(1_000, moment.milliseconds * 1_000 / max(1, moment.length)), moment.isPaused
            )
            footage.clock =
                clockTime(milliseconds: moment.milliseconds) + " / " + clockTime(milliseconds: moment.length)
            state.withLock { state in
                guard state.run == run else { return }
                state.isPaused = moment.isPaused
                link.send(footage)
            }
        }
    }
}
