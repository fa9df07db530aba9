import Synchronization

/// Tells whether bytes come fast enough for direct writes to pay. Many disks take no write while they flush, and on a
/// link that is slower than the disk, the time lost to such a wait is never made up. The cache bridges it.
final class FillingPace: Sendable {
    private struct Stretch {
        var start: Duration?
        var bytes: Int = 0
        /// How many slow stretches in a row it still takes to count as slow. At first they end before an add's first flush.
        var patience: Int = 3
    }

    static let shared: FillingPace = FillingPace { SystemScheduler().now }
    /// Several times what a connection buffers, so that a burst does not pass for a fast link.
    private static let stretchBytes: Int = 16 << 20
    /// That is 150 MB a second, which a gigabit link cannot reach.
    private static let longestFastStretch: Duration = .milliseconds(110)
    /// One fast stretch shows that no link holds the bytes back. Slow ones after it are more likely the disk's doing.
    private static let patienceOnceFast: Int = 32

    private let now: @Sendable () -> Duration
    private let stretch: Mutex<Stretch> = Mutex(Stretch())

    init(now: @escaping @Sendable () -> Duration) { self.now = now }

    /// Counts these bytes, and judges by the last full stretches.
    func isFast(taking bytes: Int) -> Bool {
        stretch.withLock { stretch in
            let start = stretch.start ?? now()
            (stretch.start, stretch.bytes) = (start, stretch.bytes + bytes)
            if stretch.bytes >= Self.stretchBytes {
                let end = now()
                let wasFast = end - start <= Self.longestFastStretch
                stretch = Stretch(start: end, patience: wasFast ? Self.patienceOnceFast : stretch.patience - 1)
            }
            return stretch.patience > 0
        }
    }
}
