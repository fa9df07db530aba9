import Synchronization

/// Work that other threads hand to the one that owns an `Owner`.
final class JobQueue<Owner>: Sendable {
    typealias Job = @Sendable (Owner) -> Void

    private let jobs: Mutex<[Job]?> = Mutex([])

    var isEmpty: Bool { jobs.withLock { $0?.isEmpty ?? true } }

    func append(_ job: @escaping Job) { jobs.withLock { $0?.append(job) } }

    func takeAll() -> [Job] {
        jobs.withLock { jobs in
            defer { jobs?.removeAll() }
            return jobs ?? []
        }
    }

    /// Drops the jobs that are waiting and any that come later, since each may keep its owner's owner alive.
    func close() { jobs.withLock { $0 = nil } }
}
