import CLinux
import Glibc

/// Another program, run without a shell for the sake of its standard output.
package final class ChildProcess: Sendable {
    private let output: File
    /// Nil once the child is reaped, after which its number may be someone else's.
    private let identifier: Monitor<pid_t?>

    /// Looks for the program on `PATH`. Its standard error is discarded.
    package init(_ program: String, arguments: [String], input: File? = nil) throws(SystemError) {
        var ends: [Int32] = [-1, -1]
        try uninterrupted("pipe") { linux_pipe(&ends, 1) }
        output = File(owning: ends[0])
        defer { close(ends[1]) }

        var actions = posix_spawn_file_actions_t()
        posix_spawn_file_actions_init(&actions)
        defer { posix_spawn_file_actions_destroy(&actions) }
        if let input {
            posix_spawn_file_actions_adddup2(&actions, input.descriptor, STDIN_FILENO)
        } else {
            posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
        }
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)

        var attributes = Self.attributesWithOrdinarySignals()
        defer { posix_spawnattr_destroy(&attributes) }
        let words = ([program] + arguments).map { strdup($0) }
        defer { for word in words { free(word) } }
        var child: pid_t = 0
        let code = withExtendedLifetime(input) {
            posix_spawnp(&child, program, &actions, &attributes, words + [nil], environ)
        }
        guard code == 0 else { throw SystemError("spawn", code: code) }
        identifier = Monitor(child, on: SystemScheduler())
    }

    /// Blocks until the child has ended. A child that writes more than `limit` bytes is stopped.
    package func finish(limit: Int) -> (output: [UInt8], succeeded: Bool) {
        var bytes: [UInt8] = []
        while bytes.count <= limit, let more = BorrowedStream(output.descriptor).read() { bytes += more }
        if bytes.count > limit { stop() }
        guard let child = identifier.withLock({ $0 }) else { return (bytes, false) }
        var (details, status) = (siginfo_t(), Int32(-1))
        _ = try? uninterrupted("waitid") { waitid(P_PID, id_t(child), &details, WEXITED | WNOWAIT) }
        identifier.withLock { identifier in
            waitpid(child, &status, 0)
            identifier = nil
        }
        return (bytes, status == 0)
    }

    package func stop() {
        identifier.withLock { if let child = $0 { kill(child, SIGKILL) } }
    }

    /// A child would otherwise inherit the signals that this process blocks or ignores.
    private static func attributesWithOrdinarySignals() -> posix_spawnattr_t {
        var (attributes, none, all) = (posix_spawnattr_t(), sigset_t(), sigset_t())
        sigemptyset(&none)
        sigfillset(&all)
        posix_spawnattr_init(&attributes)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setsigdefault(&attributes, &all)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))
        return attributes
    }
}
