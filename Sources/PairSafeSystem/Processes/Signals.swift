import CLinux
import Glibc

/// Takes signals as values on one thread, so that no code runs in a signal handler.
package struct Signals {
    package enum Signal: Sendable { case interrupt, terminate, suspend, resize }

    private var watched: sigset_t = sigset_t()

    /// Must run before any other thread starts, since threads inherit the mask.
    package init() {
        sigemptyset(&watched)
        for number in [SIGINT, SIGTERM, SIGTSTP, SIGWINCH] { sigaddset(&watched, number) }
        // Under nohup a hang-up is meant to pass unnoticed.
        if linux_signal_is_ignored(SIGHUP) != 1 { sigaddset(&watched, SIGHUP) }
        pthread_sigmask(SIG_BLOCK, &watched, nil)
    }

    package func next() -> Signal {
        var (watched, number) = (watched, Int32(0))
        while sigwait(&watched, &number) != 0 {}
        return switch number {
        case SIGINT: .interrupt
        case SIGTSTP: .suspend
        case SIGWINCH: .resize
        default: .terminate
        }
    }

    /// Stops the process as Ctrl-Z would, and returns when it is continued.
    package static func suspendProcess() {
        var stop = sigset_t()
        sigemptyset(&stop)
        sigaddset(&stop, SIGTSTP)
        raise(SIGTSTP)
        pthread_sigmask(SIG_UNBLOCK, &stop, nil)
        pthread_sigmask(SIG_BLOCK, &stop, nil)
    }
}
