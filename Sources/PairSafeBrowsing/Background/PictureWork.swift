import Glibc
import PairSafe
import PairSafeMedia
import PairSafeSystem

/// Makes the thumbnails and reads the dates that are missing, on every core.
struct PictureWork {
    private static let workers: Int = max(1, min(4, sysconf(Int32(_SC_NPROCESSORS_ONLN))))

    let safe: OpenSafe
    let decoder: ConfinedDecoder

    /// Blocks. Returns the IDs of those that it has dealt with. A failure is tried again at the next opening.
    func run(on items: [Item], while mayGoOn: @escaping @Sendable () -> Bool) -> [String] {
        let state = Monitor((rest: items[...], done: [String](), running: Self.workers), on: SystemScheduler())
        for _ in 0..<Self.workers {
            SystemScheduler().spawn("pictures") {
                defer { state.update { $0.running -= 1 } }
                let (thumbnails, facts) = (
                    Thumbnails(of: safe, decoder: decoder), FactsReader(of: safe, decoder: decoder)
                )
                while mayGoOn(), let item = state.withLock({ $0.rest.popFirst() }) {
                    if !thumbnails.exists(for: item) { _ = try? thumbnails.make(for: item) }
                    _ = try? facts.facts(of: item)
                    if !decoder.isCancelled { state.withLock { $0.done.append(item.id) } }
                }
            }
        }
        return state.wait { $0.running == 0 ? $0.done : nil }
    }
}
