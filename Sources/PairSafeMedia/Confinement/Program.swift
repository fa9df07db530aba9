import Glibc
import PairSafe
import PairSafeSystem

/// Something to run in a child process: an installed program, or pairsafe itself as a decoder.
package struct Program: Sendable {
    private static let decoderArgument: String = "--internal-decoder"

    package let name: String
    package let path: String
    let leadingArguments: [String]

    /// Looks on `PATH`. If the program is missing, the error names its Debian package.
    package init(_ name: String, package: String) throws(PairSafeError) {
        let folders = String(decoding: ThisProcess.environment("PATH") ?? Array("/usr/bin:/bin".utf8), as: UTF8.self)
        let candidates = folders.split(separator: ":").filter { $0.hasPrefix("/") }.map { "\($0)/\(name)" }
        guard let path = candidates.first(where: Self.isExecutable) else { throw .missing(name, package: package) }
        self.init(name: name, path: path, leadingArguments: [])
    }

    private init(name: String, path: String, leadingArguments: [String]) {
        self.name = name
        self.path = path
        self.leadingArguments = leadingArguments
    }

    /// A fresh run of pairsafe, whose `main` must look at `decoderArguments` before it does anything else.
    package static func decoder(at path: String = "/proc/self/exe") -> Program {
        Program(name: "pairsafe", path: path, leadingArguments: [decoderArgument])
    }

    /// Nil unless this process was started as a decoder.
    package static var decoderArguments: [String]? {
        let arguments = ThisProcess.arguments.map { String(decoding: $0, as: UTF8.self) }
        return arguments.first == decoderArgument ? Array(arguments.dropFirst()) : nil
    }

    private static func isExecutable(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG && access(path, X_OK) == 0
    }
}

extension PairSafeError {
    /// An optional program or library is not installed.
    package static func missing(_ name: String, package: String) -> PairSafeError {
        PairSafeError(
            .failed, "missing-program",
            "This needs \(name), which is not installed. On Debian, run: sudo apt install \(package)")
    }

    var isMissingProgram: Bool { code == "missing-program" }
}
