import PairSafeNetwork
import PairSafeSystem

/// Advertises for a while, and knocks at each pairsafe that it sees. Nothing is said, so nobody's attempt is used up.
struct NeighbourProbe: Sendable {
    private struct Knock: Hashable {
        let instance: String
        let address: Address
    }

    private struct State {
        var knocks: Set<Knock> = []
        var underWay: Int = 0
        var reached: Set<String> = []
    }

    /// Each knock takes a thread, and a neighbour can announce without end.
    private static let mostKnocks: Int = 64
    private static let knockPatience: Duration = .seconds(1)

    private let scheduler: SystemScheduler = SystemScheduler()
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())
    private let network: any Network

    init(_ network: any Network) { self.network = network }

    func take(on interface: String?, port: UInt16, for duration: Duration) throws -> (seen: Int, reached: Int) {
        // Without any text, no search takes this for the machine that it waits for.
        let own = Advertisement(instance: String(UInt64.random(in: .min ... .max), radix: 16), port: port, text: [])
        let discovery = try network.discover(advertising: own, interface: interface) { sighting in
            knock(Knock(instance: sighting.instance, address: sighting.address))
        }
        _ = state.wait(until: scheduler.now + duration) { _ -> Bool? in nil }
        discovery.stop()
        return state.wait { state -> (seen: Int, reached: Int)? in
            state.underWay == 0 ? (Set(state.knocks.map(\.instance)).count, state.reached.count) : nil
        }
    }

    private func knock(_ knock: Knock) {
        let isNew: Bool = state.withLock { state in
            guard state.knocks.count < Self.mostKnocks, state.knocks.insert(knock).inserted else { return false }
            state.underWay += 1
            return true
        }
        guard isNew else { return }
        scheduler.spawn("knock") {
            let stream = try? network.dial(knock.address, timeout: Self.knockPatience, isWanted: { true })
            stream?.close()
            state.update { state in
                state.underWay -= 1
                if stream != nil { state.reached.insert(knock.instance) }
            }
        }
    }
}
