@testable import PairSafe
@testable import PairSafeStore

/// A backup file that no mishap reaches, with its code.
final class Stick: @unchecked Sendable {
    let code = RecoveryCode.generate()
    var bytes: [UInt8] = []

    func write(_ run: Run, keysOnly: Bool = false) throws {
        let machine = try run.machine()
        var staged: [UInt8] = []
        try machine.setBackupSecret(.code(code))
        let target = BackupTarget(
            path: Array("/stick".utf8), isKeysOnly: keysOnly, write: { part, _ in staged += part },
            finish: { _ in
                self.bytes = staged
                return (nil, nil)
            })
        _ = try machine.backUp(to: target, call: run.call)
    }

    @discardableResult
    func restore(_ run: Run, removed: Bool = false) throws -> RestoreReport {
        let backup = try BackupSource(path: Array("/stick".utf8), size: bytes.count, input: input, again: input)
        let checked = try backup.check(with: .code(code), call: run.call)
        return try run.machine().restore(checked, offeringRemoved: removed, call: run.call)
    }

    /// What the chunks hold.
    func plaintext(on machine: MachineCore) throws -> [UInt8] {
        let header = try BackupHeader(reading: input)
        guard let key = try machine.recoveryKey() else { throw Violation("no recovery key") }
        let chunks = ChunkReader(keys: try header.keys(under: key), input: input, from: header.bytes.count)
        var plaintext: [UInt8] = []
        while try !chunks.isAtEnd() { plaintext += try chunks.bytes(1) }
        return plaintext
    }

    private var input: BackupInput {
        { [bytes] buffer, offset in
            bytes.dropFirst(offset).prefix(buffer.count).withUnsafeBytes {
                buffer.copyMemory(from: $0)
                return $0.count
            }
        }
    }
}

extension Host {
    func backUp(keysOnly: Bool = false) throws -> Stick {
        let stick = Stick()
        try run { try stick.write($0, keysOnly: keysOnly) }
        return stick
    }

    func wiped(restoring stick: Stick, removed: Bool = false) throws -> Host {
        let new = successor()
        try new.run { try stick.restore($0, removed: removed) }
        return new
    }
}
