import PairSafeCrypto
import PairSafeSystem

/// Text that may hold a recovery code, cards or a passphrase, as it was typed or saved. It lies in guarded memory.
package struct SavedSecret: Sendable {
    private static let longestLine: Int = 4096

    private let secret: Secret

    /// Reads a file or a pipe to its end, or to just past the most that is ever looked at.
    package init(contentsOfFile path: [UInt8]) throws {
        do {
            secret = try Folder.current.openStream(path).readSecret(
                atMost: Transcription.mostBytes + 1, isOneLine: false)
        } catch let error as SystemError {
            throw PairSafeError(.failed, "unreadable-secret", "Cannot read \(readable(path)): \(error).")
        }
    }

    /// Reads one line and nothing beyond it.
    package init(lineFrom descriptor: Int32) throws {
        secret = try explained {
            try File(duplicating: descriptor).readSecret(atMost: Self.longestLine, isOneLine: true)
        }
    }

    package func withBytes<Value>(_ body: (UnsafeRawBufferPointer) throws -> Value) rethrows -> Value {
        try secret.withBytes(body)
    }
}

extension File {
    /// Reads straight into guarded memory.
    func readSecret(atMost capacity: Int, isOneLine: Bool) throws -> Secret {
        try ProcessProtection.enable()
        var count = 0
        let input = try Secret(count: capacity) { bytes in
            while count < capacity {
                let more = try readSome(into: .init(start: bytes + count, count: isOneLine ? 1 : capacity - count))
                count += more
                if more == 0 || (isOneLine && bytes[count - 1] == 0x0a) { break }
            }
        }
        return input.slice(0..<count)
    }
}
