import PairSafeBase
import PairSafeNetwork
import PairSafeProtocol

extension PeerFinder {
    struct Target: Equatable, Sendable {
        let address: Address
        /// Nil for an address that the person gave.
        let instance: InstanceName?
    }

    private static let mostTargets: Int = 32
    private static let firstPause: Duration = .milliseconds(50)
    private static let longestPause: Duration = .milliseconds(500)

    /// Each address is dialled on its own thread, so a dead one delays nothing.
    func aim(at target: Target) {
        let round = state.update { state -> Int? in
            guard state.isLooking, !state.targets.contains(target), state.dialers < 2 * Self.mostTargets else {
                return nil
            }
            state.targets = (state.targets + [target]).suffix(Self.mostTargets)
            state.dialers += 1
            return state.round
        }
        guard let round else { return }
        note(.unreachable)
        call.scheduler.spawn("dial") {
            self.keepDialling(target, round: round)
            self.state.withLock { $0.dialers -= 1 }
        }
    }

    private func keepDialling(_ target: Target, round: Int) {
        func isWanted(_ state: State) -> Bool { state.round == round && state.targets.contains(target) }
        var pause = target.instance.map { $0 < hello.instance } == true ? Timing.secondDial : .zero
        var nextPause = Self.firstPause
        while state.wait(until: call.scheduler.now + pause, { isWanted($0) ? nil : () }) == nil {
            pause = nextPause
            guard state.withLock({ $0.found == nil && $0.gate.isOpen(to: target.instance) }) else { continue }
            nextPause = min(nextPause * 2, Self.longestPause)
            do {
                let stream = try network.dial(target.address, timeout: Timing.handshake) {
                    state.withLock { isWanted($0) }
                }
                if enlist(stream, as: .initiator) { shakeHands(on: stream, as: .initiator, expecting: target.instance) }
            } catch {
                continue
            }
        }
    }
}
