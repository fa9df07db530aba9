import Synchronization

/// Work that other threads hand to the one that owns an `Owner`.
final class JobQueue<Owner>: Sendable {
    typealias Job = @Sendable (Owner) throws -> Void

    private let jobs: Mutex<[Job]> = Mutex([])

    var isEmpty: Bool { jobs.withLock { $0.isEmpty } }

    func append(_ job: @escaping Job) { jobs.withLock { $0.append(job) } }

    func takeAll() -> [Job] {
        jobs.withLock { jobs in
            defer { jobs = [] }
            return jobs
        }
    }
}
