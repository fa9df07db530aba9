import CConfinement
import Glibc
import PairSafe
import PairSafeSystem

/// A child that keeps the user's rights, because it is the user's own command or has to mount something.
/// It and the processes that it starts are killed by `stop`, and with this object.
package final class TrustedProcess: Sendable {
    /// Standard output and standard error together.
    package let output: ChildOutput
    /// The child is reaped only with this object, so until then the number names its group and no other.
    private let child: pid_t

    package init(path: String, arguments: [[UInt8]], environment: [[UInt8]], input: File?) throws(PairSafeError) {
        let pipe = try makePipe()
        let (words, variables) = (CStrings(bytes: [Array(path.utf8)] + arguments), CStrings(bytes: environment))
        do throws(SystemError) {
            let source = if let input { input } else { try File.null() }
            defer { withExtendedLifetime((words, variables, source, pipe)) {} }
            let descriptors = [source, pipe.writing, pipe.writing].map(\.descriptor)
            child = try uninterrupted("spawn") { launch_trusted(path, words.pointers, variables.pointers, descriptors) }
        } catch {
            throw .system(error, while: "start \(path)")
        }
        output = ChildOutput(reading: pipe.reading)
    }

    deinit {
        stop()
        SystemScheduler().spawn("reaper") { [child] in waitpid(child, nil, 0) }
    }

    package func stop() { kill(-child, SIGKILL) }

    /// Blocks until the child has ended, and gives its exit status as a shell would.
    package func wait() -> Int32 {
        var details = siginfo_t()
        guard (try? uninterrupted("waitid") { waitid(P_PID, id_t(child), &details, WEXITED | WNOWAIT) }) != nil else {
            return -1
        }
        return details._sifields._sigchld.si_status + (details.si_code == CLD_EXITED ? 0 : 128)
    }
}
