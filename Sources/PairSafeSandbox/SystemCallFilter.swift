import CConfinement
import Glibc
import PairSafeSystem

/// The system calls that a profile allows. Landlock then judges the paths that they name.
package struct SystemCallFilter {
    private static let computing: String = """
        brk mmap mmap2 munmap mremap mprotect madvise mincore membarrier get_mempolicy futex futex_time64 \
        set_robust_list set_tid_address rseq arch_prctl exit exit_group restart_syscall rt_sigaction \
        rt_sigprocmask rt_sigreturn sigaltstack sched_yield sched_getaffinity sched_getparam sched_getscheduler \
        sched_get_priority_min sched_get_priority_max getcpu getpid getppid gettid getuid geteuid getgid getegid \
        getresuid getresgid getrlimit getrusage getrandom times uname sysinfo time gettimeofday clock_gettime \
        clock_getres clock_nanosleep nanosleep umask
        """
    private static let usingDescriptors: String = """
        read readv pread64 preadv write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 poll ppoll select \
        pselect6 eventfd2 epoll_create1 epoll_ctl epoll_wait epoll_pwait fadvise64 fstat fstatfs getdents64
        """
    private static let lookingAtPaths: String =
        "stat lstat newfstatat statx statfs access faccessat faccessat2 readlink readlinkat getcwd"
    private static let reachingDesktop: String = """
        connect sendto sendmsg recvfrom recvmsg shutdown getsockname getpeername getsockopt setsockopt memfd_create \
        ftruncate fallocate shmget shmat shmdt shmctl semget semop semtimedop semctl timerfd_create timerfd_settime \
        timerfd_gettime mlock munlock
        """

    private var rules: [(name: Substring, argument: UInt32, mask: UInt64, value: UInt64)] = []

    /// Enough for a decoder that has loaded its libraries. No call in it takes a path, so it needs no Landlock.
    package static var sealed: SystemCallFilter { SystemCallFilter() }

    private init() {
        for names in [Self.computing, Self.usingDescriptors] { allow(names) }
        allow("clone", argument: 0, mask: CLONE_THREAD, values: [CLONE_THREAD])
        allow("prctl", argument: 0, values: [PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ, PR_SET_DUMPABLE])
        // Limits may be read and not set: lowering the core limit to 0 would let a crash be piped to a collector.
        rules.append(("prlimit64", 2, .max, 0))
        // F_SETOWN is left out: it would send signals.
        let (addSeals, getSeals): (Int32, Int32) = (1033, 1034)
        allow(
            "fcntl", argument: 1,
            values: [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, addSeals, getSeals])
        allow("ioctl", argument: 1, values: [FIONREAD, FIONBIO, FIOCLEX, FIONCLEX].map { Int32($0) })
    }

    /// A second filter can only take rights away, so `allowsSealing` gives none.
    init(for profile: Confinement.Profile, allowsSealing: Bool) {
        self.init()
        allow("execve " + Self.lookingAtPaths + (allowsSealing ? " seccomp" : ""))
        // Before Linux 6.2, Landlock lets O_TRUNC empty a file that is opened only for reading.
        for (call, flags) in [("open", UInt32(1)), ("openat", 2)] {
            allow(call, argument: flags, mask: O_TRUNC, values: [0])
            allow(call, argument: flags, mask: O_ACCMODE, values: [O_WRONLY, O_RDWR])
        }
        switch profile {
        case .decoder: break
        case .camera: allowDeviceControls(of: "V")
        case .player:
            allow(Self.reachingDesktop)
            allow("socket socketpair", argument: 0, values: [AF_UNIX])
            // Graphics (DRM, dma-buf, fences, NVIDIA) and sound (streams, mixers).
            allowDeviceControls(of: "db>FmAU")
        }
    }

    func compile() throws(SystemError) -> File { File(owning: try pass(to: confinement_compile_filter)) }

    /// Binds every thread of this process, for good.
    package func apply() throws(SystemError) { _ = try pass(to: confinement_apply_filter) }

    private func pass(to call: (UnsafePointer<AllowedCall>?, Int) -> Int32) throws(SystemError) -> Int32 {
        let names = CStrings(rules.map { String($0.name) })
        defer { withExtendedLifetime(names) {} }
        let calls = zip(names.pointers, rules).map {
            AllowedCall(name: $0, argument: $1.argument, mask: $1.mask, value: $1.value)
        }
        return try uninterrupted("seccomp") { calls.withUnsafeBufferPointer { call($0.baseAddress, $0.count) } }
    }

    private mutating func allow(_ names: String, argument: UInt32 = 0, mask: Int32 = -1, values: [Int32]) {
        for name in names.split(separator: " ") {
            rules += values.map { (name, argument, UInt64(UInt32(bitPattern: mask)), UInt64($0)) }
        }
    }

    private mutating func allow(_ names: String) { allow(names, mask: 0, values: [0]) }

    /// The second byte of an ioctl's number is a letter that names the kind of driver.
    private mutating func allowDeviceControls(of letters: String) {
        allow("ioctl", argument: 1, mask: 0xff00, values: letters.utf8.map { Int32($0) << 8 })
    }
}
