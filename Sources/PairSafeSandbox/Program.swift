import Glibc
import PairSafe
import PairSafeSystem

/// Something to run in a child process: an installed program, or pairsafe itself as a decoder.
package struct Program: Sendable {
    private static let decoderArgument: String = "--internal-decoder"
    private static let sealingDecoderArgument: String = "--internal-sealing-decoder"

    /// The exit status of a decoder that could not seal itself, and has read nothing.
    package static let unsealedStatus: Int32 = 125

    package let name: String
    package let path: String
    /// True for pairsafe itself.
    let isDecoder: Bool

    /// Looks on `PATH`. If the program is missing, the error says how to install it.
    package init(_ name: String, from part: OptionalPart) throws(PairSafeError) {
        let folders = String(decoding: ThisProcess.environment("PATH") ?? Array("/usr/bin:/bin".utf8), as: UTF8.self)
        let candidates = folders.split(separator: ":").filter { $0.hasPrefix("/") }.map { "\($0)/\(name)" }
        guard let path = candidates.first(where: Self.isExecutable) else { throw .missing(name, from: part) }
        self.init(name: name, path: path)
    }

    package init(name: String, path: String) { self.init(name: name, path: path, isDecoder: false) }

    private init(name: String, path: String, isDecoder: Bool) {
        self.name = name
        self.path = path
        self.isDecoder = isDecoder
    }

    /// A fresh run of pairsafe, whose `main` must look at `decoderRun` before it does anything else.
    package static func decoder(at path: String = "/proc/self/exe") -> Program {
        Program(name: "pairsafe", path: path, isDecoder: true)
    }

    /// Nil unless this process was started as a decoder.
    package static var decoderRun: (mustSeal: Bool, arguments: [String])? {
        let arguments = ThisProcess.arguments.map { String(decoding: $0, as: UTF8.self) }
        guard let first = arguments.first, [decoderArgument, sealingDecoderArgument].contains(first) else { return nil }
        return (first == sealingDecoderArgument, Array(arguments.dropFirst()))
    }

    /// The start of its command line.
    func leadingWords(mustSeal: Bool) -> [String] {
        isDecoder ? [name, mustSeal ? Self.sealingDecoderArgument : Self.decoderArgument] : [name]
    }

    /// Not nil if the program gave up before it read anything. A loader or a shell does so with 126 or 127.
    package func failureToStart(judgingBy ending: ConfinedProcess.Ending) -> PairSafeError? {
        if isDecoder, ending == .exited(Program.unsealedStatus) {
            return PairSafeError(
                .failed, .noConfinement,
                "Without Landlock a decoder must seal itself with seccomp, and this system refused that. Nothing was decoded."
            )
        }
        guard ending == .exited(126) || ending == .exited(127) else { return nil }
        return PairSafeError(
            .failed, .cannotStart,
            "\(path) does not start in confinement, where it can read only the system's own folders and start no "
                + "other program. Use the \(name) of your system's packages, not a snap, a wrapper or one in your home."
        )
    }

    private static func isExecutable(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG && access(path, X_OK) == 0
    }
}
