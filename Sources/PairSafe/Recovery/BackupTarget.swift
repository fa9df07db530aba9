import PairSafeCrypto
import PairSafeSystem

/// Where one backup is about to go. A file appears, or takes the old one's place, only once it is whole.
public final class BackupTarget: @unchecked Sendable {
    let isKeysOnly: Bool
    /// Empty for a pipe.
    let path: [UInt8]
    /// These two run on the one thread that has the machine occupied.
    let write: (UnsafeRawBufferPointer, _ offset: Int) throws -> Void
    /// Returns the other path that the backup took, if it was told to spare an earlier one.
    let finish: (_ sparingOld: Bool) throws -> [UInt8]?

    package init(
        path: [UInt8], isKeysOnly: Bool, write: @escaping (UnsafeRawBufferPointer, _ offset: Int) throws -> Void,
        finish: @escaping (_ sparingOld: Bool) throws -> [UInt8]?
    ) {
        self.path = path
        self.isKeysOnly = isKeysOnly
        self.write = write
        self.finish = finish
    }

    static func open(_ path: [UInt8]?, isKeysOnly: Bool, checkReplaceable: ([UInt8]) throws -> Void) throws
        -> BackupTarget
    {
        let name = path.map(readable) ?? "standard output"
        let target = try writing(to: name) {
            guard let path else {
                let output = try File(duplicating: BorrowedStream.output.descriptor)
                try refuseBlockDevice(output.status(), named: name)
                return stream(output, isKeysOnly: isKeysOnly)
            }
            let status = try? Folder.current.status(of: path, followingLink: true)
            try refuseBlockDevice(status, named: name)
            switch status?.kind {
            case nil:
                return try file(path, isKeysOnly: isKeysOnly, isReplacing: false)
            case .regular:
                try checkReplaceable(path)
                return try file(Folder.resolve(path), isKeysOnly: isKeysOnly, isReplacing: true)
            case .folder, .link, .pipe, .other:
                return stream(try Folder.current.openSink(path), isKeysOnly: isKeysOnly)
            }
        }
        return BackupTarget(
            path: target.path, isKeysOnly: isKeysOnly,
            write: { bytes, offset in try writing(to: name) { try target.write(bytes, offset) } },
            finish: { sparingOld in try writing(to: name) { try target.finish(sparingOld) } })
    }

    private static func stream(_ file: File, isKeysOnly: Bool) -> BackupTarget {
        BackupTarget(
            path: [], isKeysOnly: isKeysOnly, write: { bytes, _ in try BorrowedStream(file.descriptor).write(bytes) },
            finish: { _ in
                if try file.status().kind == .regular { try file.flush() }
                return nil
            })
    }

    private static func file(_ path: [UInt8], isKeysOnly: Bool, isReplacing: Bool) throws -> BackupTarget {
        let slash = UInt8(ascii: "/")
        let start = path.lastIndex(of: slash).map { $0 + 1 } ?? 0
        let (parent, name) = (try Folder.resolve(Array(path[..<start] + ".".utf8)), Array(path[start...]))
        let folder = try Folder.current.folder(parent, followingLink: true)
        let stagedName = Array("pairsafe-\(randomBytes(4).hex).partial".utf8)
        let staged = try NewFile(stagedName, in: folder)
        let place = (parent == [slash] ? [] : parent) + [slash]
        func isTaken(_ name: [UInt8]) -> Bool { (try? folder.status(of: name, followingLink: false)) != nil }
        return BackupTarget(
            path: place + name, isKeysOnly: isKeysOnly, write: { try staged.file.write($0, at: $1) },
            finish: { sparingOld in
                try staged.file.flush()
                try staged.keep()
                defer { try? folder.remove(stagedName) }
                // A file that has appeared meanwhile has not been checked, so it is spared too.
                var (final, number) = (name, 1)
                while (sparingOld || !isReplacing) && isTaken(final) {
                    number += 1
                    final = name + ".\(number)".utf8
                }
                try folder.rename(stagedName, over: final)
                try folder.flush()
                return final == name ? nil : place + final
            })
    }

    /// A backup ends where its file does, so one on a whole disk could never be read back.
    private static func refuseBlockDevice(_ status: FileStatus?, named name: String) throws {
        guard status?.isBlockDevice == true else { return }
        throw PairSafeError(
            .usage, "block-device", "Cannot write to \(name): it is a block device. Mount it, and name a file on it.")
    }

    private static func writing<Value>(to name: String, _ step: () throws -> Value) throws -> Value {
        do { return try step() } catch let error as SystemError {
            throw PairSafeError(
                .failed, error.isDiskFull ? "disk-full" : "unwritable-backup",
                "Cannot write to \(name): \(error). No backup was made, and any earlier one is as it was.")
        }
    }
}
