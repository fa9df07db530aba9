import CConfinement
import Glibc
import PairSafe
import PairSafeSystem

/// A running child that holds no key and is shut in before its first instruction. It dies with this object, and with
/// this process. Without Landlock, our own decoder seals itself before it reads any input, and no other is started.
package final class ConfinedProcess: Sendable {
    package enum Ending: Equatable, Sendable {
        case exited(Int32)
        case crashed(signal: Int32)
        case outOfTime
        case stopped
    }

    private enum State {
        case starting
        case unstarted(PairSafeError)
        case running(pid_t, killedAs: Ending?)
        case ended(Ending)

        var ending: Ending? { if case .ended(let ending) = self { ending } else { nil } }

        mutating func kill(as ending: Ending) {
            guard case .running(let child, nil) = self else { return }
            Glibc.kill(child, SIGKILL)
            self = .running(child, killedAs: ending)
        }
    }

    private let state: Monitor<State> = Monitor(.starting, on: SystemScheduler())

    /// `descriptors` become the child's 0, 1, 2 and so on. Nil, or a standard stream left out, is `/dev/null`.
    package init(
        _ program: Program, arguments: [String], confinement: Confinement, descriptors: [File?]
    ) throws(PairSafeError) {
        let scheduler = SystemScheduler()
        // Only numbers go to the thread, so that it keeps no end of a pipe open.
        let numbers = descriptors.map { $0?.descriptor }
        defer { withExtendedLifetime(descriptors) {} }
        // The kernel ties a child's life to the thread that started it, so each child has a thread of its own.
        scheduler.spawn("child") { [state] in
            do throws(PairSafeError) {
                let child = try Self.launch(program, arguments, confinement, numbers)
                state.update { $0 = .running(child, killedAs: nil) }
                Self.reap(child, into: state)
            } catch {
                state.update { $0 = .unstarted(error) }
            }
        }
        let started = state.wait { state -> State? in if case .starting = state { nil } else { state } }
        if case .unstarted(let error) = started { throw error }
        guard let time = confinement.time else { return }
        scheduler.spawn("child's time") { [state] in
            if state.wait(until: scheduler.now + time, { $0.ending }) == nil {
                state.withLock { $0.kill(as: .outOfTime) }
            }
        }
    }

    deinit { stop() }

    /// Nil while the child runs.
    package var ending: Ending? { state.withLock { $0.ending } }

    /// Kills the child, which closes its ends of any pipes. Never blocks.
    package func stop() { state.withLock { $0.kill(as: .stopped) } }

    @discardableResult
    package func wait() -> Ending { state.wait { $0.ending } }

    private static func reap(_ child: pid_t, into state: Monitor<State>) {
        var (details, status) = (siginfo_t(), Int32(0))
        // Its number stays ours until it is reaped under the lock, so `stop` can never hit another process.
        _ = try? uninterrupted("waitid") { waitid(P_PID, id_t(child), &details, WEXITED | WNOWAIT) }
        state.update { state in
            waitpid(child, &status, 0)
            let signal = status & 0x7f
            if signal == SIGKILL, case .running(_, let ending?) = state {
                state = .ended(ending)
            } else {
                state = .ended(signal == 0 ? .exited((status >> 8) & 0xff) : .crashed(signal: signal))
            }
        }
    }

    private static func launch(
        _ program: Program, _ arguments: [String], _ confinement: Confinement, _ descriptors: [Int32?]
    ) throws(PairSafeError) -> pid_t {
        try Landlock.state.checkMayStart(program)
        let mustSeal = Landlock.state != .present
        do throws(SystemError) {
            let ruleset = mustSeal ? nil : try confinement.makeRuleset(for: program)
            let filter = try SystemCallFilter(for: confinement.profile, allowsSealing: mustSeal).compile()
            let null = try File.null()
            let numbers = (descriptors + repeatElement(nil, count: max(0, 3 - descriptors.count))).map {
                $0 ?? null.descriptor
            }
            let words = CStrings(program.leadingWords(mustSeal: mustSeal) + arguments)
            let (path, environment) = (CStrings([program.path]), CStrings(confinement.environment))
            defer { withExtendedLifetime((ruleset, filter, null, words, path, environment)) {} }
            return try uninterrupted("exec") {
                confinement_launch(
                    path.pointers[0], words.pointers, environment.pointers, numbers, Int32(numbers.count),
                    ConfinedBounds(
                        ruleset: ruleset?.descriptor ?? -1, filter: filter.descriptor,
                        memory: UInt64(confinement.memory),
                        address_space: UInt64(confinement.addressSpace)))
            }
        } catch  where error.call == "exec" && [ENOSYS, EINVAL].contains(error.code) {
            throw PairSafeError(
                .failed, .noConfinement,
                "This kernel cannot confine \(program.name), so it was not started. "
                    + "Use Linux 5.13 or later, built with seccomp and Landlock.")
        } catch {
            throw .system(error, while: "start \(program.name) in confinement")
        }
    }
}
