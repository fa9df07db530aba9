import Glibc
import PairSafe
import PairSafeSystem

extension OpenSafe {
    /// Adds all that a named pipe, an inherited descriptor or a file gives. A pipe's writer may come later.
    package func add(named name: [UInt8], readingFrom path: [UInt8]) async throws -> AddReport {
        let source: File
        let shown = String(decoding: path, as: UTF8.self)
        do throws(SystemError) {
            // Opened so, a pipe does not wait for its writer here, where nothing could cancel the wait.
            source = try Folder.current.open(path, flags: O_RDONLY | O_NONBLOCK | O_NOCTTY)
        } catch {
            throw PairSafeError(.failed, "unreadable", "Could not open \(shown): \(error). Nothing was added.")
        }
        guard let before = try? source.status(), before.kind == .pipe || before.kind == .regular else {
            throw PairSafeError(.failed, "not-a-pipe", "\(shown) is neither a pipe nor a file. Nothing was added.")
        }
        if before.kind == .pipe, (try? File(duplicating: STDIN_FILENO).status())?.isSameFile(as: before) == true {
            throw PairSafeError(.usage, "usage", "Standard input carries the commands. Use a named pipe or /dev/fd/3.")
        }
        return try await add(named: name) { buffer, isCancelled in
            let count = try source.readSome(into: buffer, unless: isCancelled)
            if count == 0, before.kind == .regular, (try? source.status())?.hasSameContent(as: before) != true {
                throw PairSafeError(.failed, "changed", "\(shown) changed while it was read. Nothing was added.")
            }
            return count
        }
    }
}
