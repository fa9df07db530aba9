import PairSafeSystem

/// The right to make an attempt or to change the key file, which one thread of one process has at a time.
/// It is apart from the home's lock, which readers do not take and an open safe holds for hours.
struct AttemptLock {
    static let fileName: String = "attempts"
    static let newFile: [UInt8] = AttemptHistory().bytes + AttemptHistory().bytes
    private static let patience: Duration = .seconds(30)

    private let home: HomeFolder

    static func holding<Value>(of home: HomeFolder, _ body: (AttemptLock) throws -> Value) throws -> Value {
        let deadline = home.scheduler.now + patience
        while true {
            if let lock = try counting({ try home.disk.lock(fileName) }) {
                defer { withExtendedLifetime(lock) {} }
                return try body(AttemptLock(home: home))
            }
            guard home.scheduler.now < deadline else { throw StoreError.busy(holder: "") }
            home.scheduler.sleep(for: .milliseconds(10))
        }
    }

    /// Throws while the lockout runs.
    func recordIfOpen() throws -> AttemptHistory {
        let record = try read()
        let seconds = record.secondsToWait(at: home.hardware.boot)
        guard seconds == 0 else { throw StoreError.guarded(.lockedOut(seconds: seconds)) }
        return record
    }

    /// Counts a failure before `judge` runs, so that killing the process gains nothing. `judge` gives nil for a wrong
    /// secret, and may throw only where that says nothing about the secret or the secret was right.
    func attempt<Value>(orThrow wrong: StoreError, _ judge: () throws -> Value?) throws -> Value {
        let before = try recordIfOpen()
        try Self.counting { try write(addingStrike(to: before)) }
        let verdict = Result(catching: judge)
        if case .success(nil) = verdict {
            // The wait runs from the verdict. The strike itself is already durable.
            try? write(addingStrike(to: before))
        } else {
            // At worst a good attempt stays counted, which is no reason to keep its maker out.
            try? write(before)
        }
        guard let value = try verdict.get() else { throw wrong }
        return value
    }

    func strikes() throws -> Int { Int(try read().strikes) }

    /// For a decoy that is about to learn whether a passphrase is someone else's.
    func countUnseenGuess() throws {
        let record = addingStrike(to: try recordIfOpen()).afterShowingDecoy
        try Self.counting { try write(record) }
    }

    /// The failures that are news to the one who has just unlocked.
    func takeFailures(asDecoy: Bool, resettingLockout: Bool) throws -> AttemptHistory {
        let record = try read()
        let remaining = resettingLockout ? AttemptHistory() : record.afterShowingDecoy
        if remaining != record { try? write(remaining) }
        return asDecoy ? record.newToDecoy : record
    }

    private func addingStrike(to record: AttemptHistory) -> AttemptHistory {
        record.addingStrike(at: home.hardware.boot, on: home.scheduler.date)
    }

    private func read() throws -> AttemptHistory { try Self.record(in: copies()) }

    private func copies() throws -> [[UInt8]] {
        let file = try home.disk.openIfPresent(Self.fileName)
        return try [0, AttemptHistory.size].map { try file?.read(AttemptHistory.size, at: $0) ?? [] }
    }

    private static func record(in copies: [[UInt8]]) -> AttemptHistory {
        copies.lazy.compactMap { try? AttemptHistory(parsing: $0) }.first ?? AttemptHistory(loss: .unreported)
    }

    /// In place, which a full disk allows. While the first copy may tear, the second holds the old or the new record.
    private func write(_ record: AttemptHistory) throws {
        let (old, new) = (try copies(), record.bytes)
        let file = try home.disk.open(Self.fileName, .update)
        if old[1] != new && old[1] != Self.record(in: old).bytes {
            try file.write(new, at: AttemptHistory.size)
            try file.flush()
        }
        try file.write(new, at: 0)
        try file.flush()
        if old[0].isEmpty { try home.disk.flush(["."]) }
    }

    private static func counting<Value>(_ body: () throws -> Value) throws -> Value {
        do { return try body() } catch let error as SystemError { throw StoreError.guarded(.uncounted(error)) }
    }
}
