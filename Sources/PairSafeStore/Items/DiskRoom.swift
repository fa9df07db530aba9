import PairSafeCrypto
import PairSafeSystem

/// Keeps items out of the last part of the disk, so that there is always room to record a removal.
final class DiskRoom: Sendable {
    /// How much may be written between two looks at the disk.
    private static let stride: Int = 8 << 20
    private static let smallestFile: Int = 4096

    private let disk: any Disk
    private let allowance: Monitor<Int>

    init(disk: any Disk, on scheduler: any Scheduler) {
        self.disk = disk
        allowance = Monitor(0, on: scheduler)
    }

    /// Negative once something else has eaten into the margin.
    func spare() throws -> Int { try disk.freeBytes() - Limits.diskMargin }

    /// Returns how much would be left over.
    @discardableResult
    func check(_ bytes: Int) throws -> Int {
        let spare = try spare() - bytes
        guard spare >= 0 else { throw StoreError.noRoom(missing: -spare) }
        return spare
    }

    /// Call before each write. `unwritten` is what was taken earlier, and may not have reached the disk yet.
    func take(_ bytes: Int, after unwritten: Int = 0) throws {
        let cost = bytes + Self.smallestFile
        try allowance.withLock { left in
            left = cost <= left ? left - cost : min(try check(cost + unwritten), Self.stride)
        }
    }
}
