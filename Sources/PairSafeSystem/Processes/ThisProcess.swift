import CLinux
import Glibc

/// The running process: what it was started with, and what it must never give away.
package enum ThisProcess {
    /// Keeps memory out of crash reports, core files and debuggers.
    package static func forbidDumps() throws(SystemError) {
        // The Swift runtime's handlers print a backtrace with the memory around each register.
        for number in [SIGSEGV, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGQUIT] { signal(number, SIG_DFL) }
        try uninterrupted("prctl") { linux_forbid_dumps() }
    }

    /// All that a program of our own does first: no dumps, private files, and no signal for a failed write.
    package static func harden() throws(SystemError) {
        try forbidDumps()
        umask(0o077)
        for number in [SIGPIPE, SIGXFSZ] { signal(number, SIG_IGN) }
        // A closed standard stream would pass its number, and so our output, to the next file that is opened.
        for descriptor: Int32 in 0...2 where fcntl(descriptor, F_GETFD) < 0 {
            try uninterrupted("open") { open("/dev/null", O_RDWR) }
        }
    }

    /// The arguments after the program's name, as they were given.
    package static var arguments: [[UInt8]] {
        var (all, next) = ([[UInt8]](), linux_arguments())
        while let argument = next?.pointee {
            all.append(bytes(of: argument))
            next = next?.successor()
        }
        return Array(all.dropFirst())
    }

    /// Nil if the variable is unset or empty.
    package static func environment(_ name: String) -> [UInt8]? {
        getenv(name).map { bytes(of: $0) }.flatMap { $0.isEmpty ? nil : $0 }
    }

    package static var loginName: [UInt8]? { account(named: nil)?.name ?? environment("USER") }

    /// The folder that `~` or `~user` stands for.
    package static func homeFolder(of user: [UInt8]? = nil) -> [UInt8]? {
        (user == nil ? environment("HOME") : nil) ?? account(named: user)?.home
    }

    private static func account(named user: [UInt8]?) -> (name: [UInt8], home: [UInt8])? {
        withUnsafeTemporaryAllocation(of: CChar.self, capacity: 16_384) { buffer in
            guard let storage = buffer.baseAddress else { return nil }
            var entry = passwd()
            var found: UnsafeMutablePointer<passwd>?
            if let user {
                getpwnam_r(user.map { CChar(bitPattern: $0) } + [0], &entry, storage, buffer.count, &found)
            } else {
                getpwuid_r(getuid(), &entry, storage, buffer.count, &found)
            }
            guard found != nil, let name = entry.pw_name, let home = entry.pw_dir else { return nil }
            return (bytes(of: name), bytes(of: home))
        }
    }

    private static func bytes(of text: UnsafePointer<CChar>) -> [UInt8] {
        Array(UnsafeRawBufferPointer(start: text, count: strlen(text)))
    }
}
