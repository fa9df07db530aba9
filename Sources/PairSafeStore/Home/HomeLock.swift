import PairSafeSystem

/// The right to change a home, which one command has at a time. It ends with the last reference, or the process.
package final class HomeLock: Sendable {
    private static let name: String = "lock"
    private static let queueName: String = "lock.queue"
    private let file: any DiskFile

    /// Waits at most `patience` for another holder to finish.
    package init(_ disk: any Disk, for command: String, patience: Duration, on scheduler: any Scheduler) throws {
        let deadline = scheduler.now + patience
        var taken = try disk.lock(Self.name)
        var place: (any DiskFile)?
        while taken == nil && scheduler.now < deadline {
            // Standing in the queue shows a background holder that it should give way.
            place = try place ?? disk.lock(Self.queueName)
            scheduler.sleep(for: .milliseconds(25))
            taken = try disk.lock(Self.name)
        }
        withExtendedLifetime(place) {}
        guard let taken else {
            let holder = (try? disk.open(Self.name, .read).read(32, at: 0)) ?? []
            throw StoreError.busy(holder: String(decoding: holder, as: UTF8.self))
        }
        file = taken
        // The name is a courtesy, and a full disk must not stop a command that would free some.
        try? file.truncate(to: 0)
        try? file.write(Array(command.utf8.prefix(32)), at: 0)
    }

    deinit { try? file.truncate(to: 0) }

    package static func isHeld(_ disk: any Disk) -> Bool { isTaken(name, on: disk) }

    /// True if another command is waiting for the home.
    package static func isWanted(_ disk: any Disk) -> Bool { isTaken(queueName, on: disk) }

    private static func isTaken(_ path: String, on disk: any Disk) -> Bool {
        do { return try disk.lock(path) == nil } catch { return false }
    }
}
