import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// Where one backup is about to go. A file appears, or takes the old one's place, only once it is whole.
public final class BackupTarget: @unchecked Sendable {
    let isKeysOnly: Bool
    /// Empty for a pipe.
    let path: [UInt8]
    /// These two run on the one thread that has the machine occupied.
    let write: (UnsafeRawBufferPointer, _ offset: Int) throws -> Void
    let finish: () throws -> Void

    package init(
        path: [UInt8], isKeysOnly: Bool, write: @escaping (UnsafeRawBufferPointer, _ offset: Int) throws -> Void,
        finish: @escaping () throws -> Void
    ) {
        self.path = path
        self.isKeysOnly = isKeysOnly
        self.write = write
        self.finish = finish
    }

    /// `key` says which backups are ours to replace.
    static func open(_ path: [UInt8]?, isKeysOnly: Bool, key: RecoveryKey?) throws -> BackupTarget {
        let name = path.map(readable) ?? "standard output"
        let target = try writing(to: name) {
            guard let path else {
                return stream(try File(duplicating: BorrowedStream.output.descriptor), isKeysOnly: isKeysOnly)
            }
            switch (try? Folder.current.status(of: path, followingLink: true))?.kind {
            case nil:
                return try file(path, isKeysOnly: isKeysOnly, isReplacing: false)
            case .regular:
                try checkReplaceable(path, byKeysOnly: isKeysOnly, key: key)
                return try file(Folder.resolve(path), isKeysOnly: isKeysOnly, isReplacing: true)
            case .folder, .link, .pipe, .other:
                return stream(try Folder.current.openSink(path), isKeysOnly: isKeysOnly)
            }
        }
        return BackupTarget(
            path: target.path, isKeysOnly: isKeysOnly,
            write: { bytes, offset in try writing(to: name) { try target.write(bytes, offset) } },
            finish: { try writing(to: name, target.finish) })
    }

    private static func stream(_ file: File, isKeysOnly: Bool) -> BackupTarget {
        BackupTarget(
            path: [], isKeysOnly: isKeysOnly, write: { bytes, _ in try BorrowedStream(file.descriptor).write(bytes) },
            finish: { if try file.status().kind == .regular { try file.flush() } })
    }

    private static func file(_ path: [UInt8], isKeysOnly: Bool, isReplacing: Bool) throws -> BackupTarget {
        let slash = UInt8(ascii: "/")
        let start = path.lastIndex(of: slash).map { $0 + 1 } ?? 0
        let (parent, name) = (try Folder.resolve(Array(path[..<start] + ".".utf8)), Array(path[start...]))
        let folder = try Folder.current.folder(parent, followingLink: true)
        let stagedName = Array("pairsafe-\(randomBytes(4).hex).partial".utf8)
        let staged = try NewFile(stagedName, in: folder)
        return BackupTarget(
            path: (parent == [slash] ? [] : parent) + [slash] + name, isKeysOnly: isKeysOnly,
            write: { try staged.file.write($0, at: $1) },
            finish: {
                try staged.file.flush()
                try staged.keep()
                defer { try? folder.remove(stagedName) }
                if !isReplacing, (try? folder.status(of: name, followingLink: false)) != nil { throw taken(path) }
                try folder.rename(stagedName, over: name)
                try folder.flush()
            })
    }

    private static func checkReplaceable(_ path: [UInt8], byKeysOnly: Bool, key: RecoveryKey?) throws {
        let file = try Folder.current.openStream(path)
        // An empty file holds nothing to lose, and is what `mktemp` leaves.
        if try file.size() == 0 { return }
        let input: BackupInput = { try file.read(into: $0, at: $1) }
        guard let key, let old = try? BackupReader(BackupHeader(reading: input), key: key, input: input) else {
            throw taken(path)
        }
        guard old.manifest.isKeysOnly || !byKeysOnly else {
            throw PairSafeError(
                .failed, "exists",
                "\(readable(path)) is a full backup, which a keys-only one must not replace. Choose another name.")
        }
    }

    private static func taken(_ path: [UInt8]) -> PairSafeError {
        PairSafeError(
            .failed, "exists",
            "\(readable(path)) exists, and is not a backup under this machine's present code or passphrase. "
                + "It was left alone. Choose another name, or delete it first.")
    }

    private static func writing<Value>(to name: String, _ step: () throws -> Value) throws -> Value {
        do { return try step() } catch let error as SystemError {
            throw PairSafeError(
                .failed, error.isDiskFull ? "disk-full" : "unwritable-backup",
                "Cannot write to \(name): \(error). No backup was made, and any earlier one is as it was.")
        }
    }
}
