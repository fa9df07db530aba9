import Glibc
import PairSafe
import PairSafeSystem

/// A named pipe, an inherited descriptor or a file, read to its end. A pipe's writer may come later.
package struct PipeSource: Sendable {
    package static let standardInput: [UInt8] = Array("-".utf8)

    private let file: File
    private let shown: String
    private let before: FileStatus

    package init(_ path: [UInt8], mayBeStandardInput: Bool) throws {
        let isStandardInput = mayBeStandardInput && path == Self.standardInput
        shown = isStandardInput ? "Standard input" : readable(path)
        do throws(SystemError) {
            // Opened so, a pipe does not wait for its writer here, where nothing could cancel the wait.
            file =
                try isStandardInput
                ? File(duplicating: STDIN_FILENO) : Folder.current.open(path, flags: O_RDONLY | O_NONBLOCK | O_NOCTTY)
        } catch {
            throw PairSafeError(.failed, "unreadable", "Could not open \(shown): \(error). Nothing was added.")
        }
        guard let status = try? file.status(), status.kind == .pipe || status.kind == .regular || isStandardInput else {
            throw PairSafeError(.failed, "not-a-pipe", "\(shown) is neither a pipe nor a file. Nothing was added.")
        }
        before = status
        if !mayBeStandardInput, status.kind == .pipe,
            (try? File(duplicating: STDIN_FILENO).status())?.isSameFile(as: status) == true
        {
            throw PairSafeError(.usage, "usage", "Standard input carries the commands. Use a named pipe or /dev/fd/3.")
        }
    }

    @Sendable package func read(into buffer: UnsafeMutableRawBufferPointer, unless isCancelled: () -> Bool) throws
        -> Int
    {
        let count = try file.readSome(into: buffer, unless: isCancelled)
        if count == 0, before.kind == .regular, (try? file.status())?.hasSameContent(as: before) != true {
            throw PairSafeError(.failed, "changed", "\(shown) changed while it was read. Nothing was added.")
        }
        return count
    }
}
