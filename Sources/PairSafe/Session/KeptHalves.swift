import PairSafeCrypto
import Synchronization

/// This machine's own halves of one safe, kept so that it can reopen when the key to all other halves is wiped.
final class KeptHalves: Sendable {
    /// Nil unless a reopening is wanted.
    private let halves: Mutex<[EpochTag: Half]?> = Mutex(nil)

    subscript(epoch: Epoch) -> Half? { halves.withLock { $0?[epoch.tag] } }

    func begin(with own: [(epoch: Epoch, half: Half)]) {
        halves.withLock { $0 = Dictionary(own.map { ($0.tag, $1) }) { $1 } }
    }

    func add(_ half: Half, of epoch: Epoch) { halves.withLock { $0?[epoch.tag] = half } }
    func forgetAll(but epoch: Epoch) { halves.withLock { $0 = $0?.filter { $0.key == epoch.tag } } }
    func wipe() { halves.withLock { $0 = nil } }
}
