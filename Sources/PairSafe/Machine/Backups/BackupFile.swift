import PairSafeCrypto
import PairSafeSystem

/// Opens the file, pipe or device that a backup goes to.
enum BackupFile {
    static func open(_ path: [UInt8]?, isKeysOnly: Bool, for machine: MachineCore, unless cancellation: Cancellation)
        throws -> BackupTarget
    {
        let room =
            isKeysOnly ? BackupRoom(leastSize: 0) : try BackupRoom(forItemsIn: machine.store.reopened(holding: nil))
        let name = path.map(readable) ?? "standard output"
        var removed = 0
        let target = try writing(to: name) {
            guard let path else {
                let output = try File(duplicating: BorrowedStream.output.descriptor)
                try refuseBlockDevice(output.status(), named: name)
                if try output.status().kind == .regular {
                    try room.check(FileSystemLimits(under: output), for: name, isReplacing: false)
                }
                return stream(output, isKeysOnly: isKeysOnly)
            }
            let status = try? Folder.current.status(of: path, followingLink: true)
            try refuseBlockDevice(status, named: name)
            switch status?.kind {
            case nil:
                return try file(path, isKeysOnly: isKeysOnly, room: room, isReplacing: false)
            case .regular:
                removed = try EarlierBackup(machine: machine).checkReplaceable(
                    path, byKeysOnly: isKeysOnly, unless: cancellation)
                return try file(Folder.resolve(path), isKeysOnly: isKeysOnly, room: room, isReplacing: true)
            case .folder, .link, .pipe, .other:
                return stream(try Folder.current.openSink(path), isKeysOnly: isKeysOnly)
            }
        }
        let explained = BackupTarget(
            path: target.path, isKeysOnly: isKeysOnly,
            write: { bytes, offset in try writing(to: name) { try target.write(bytes, offset) } },
            finish: { earlier in try writing(to: name) { try target.finish(earlier) } })
        explained.itemsRemovedSince = removed
        return explained
    }

    private static func stream(_ file: File, isKeysOnly: Bool) -> BackupTarget {
        BackupTarget(
            path: [], isKeysOnly: isKeysOnly, write: { bytes, _ in try BorrowedStream(file.descriptor).write(bytes) },
            finish: { _ in
                if try file.status().kind == .regular { try file.flush() }
                return (nil, nil)
            })
    }

    private static func file(_ path: [UInt8], isKeysOnly: Bool, room: BackupRoom, isReplacing: Bool) throws
        -> BackupTarget
    {
        let slash = UInt8(ascii: "/")
        let start = path.lastIndex(of: slash).map { $0 + 1 } ?? 0
        let (parent, name) = (try Folder.resolve(Array(path[..<start] + ".".utf8)), Array(path[start...]))
        let folder = try Folder.current.folder(parent, followingLink: true)
        try room.check(FileSystemLimits(under: folder), for: readable(path), isReplacing: isReplacing)
        let stagedName = Array("pairsafe-\(randomBytes(4).hex).partial".utf8)
        let staged = try NewFile(stagedName, in: folder)
        if !isReplacing { try checkName(name, in: folder) }
        let place = (parent == [slash] ? [] : parent) + [slash]
        func isTaken(_ name: [UInt8]) -> Bool { (try? folder.status(of: name, followingLink: false)) != nil }
        return BackupTarget(
            path: place + name, isKeysOnly: isKeysOnly, write: { try staged.file.write($0, at: $1) },
            finish: { earlier in
                try staged.file.flush()
                try staged.keep()
                defer { try? folder.remove(stagedName) }
                func free(_ name: [UInt8]) -> [UInt8] {
                    var (candidate, number) = (name, 1)
                    while isTaken(candidate) {
                        number += 1
                        candidate = name + ".\(number)".utf8
                    }
                    return candidate
                }
                let aside = earlier == .moveAside && isTaken(name) ? free(name + ".earlier".utf8) : nil
                if let aside { try folder.rename(name, over: aside) }
                // A file that has appeared meanwhile has not been checked, so it is spared too.
                let final = earlier == .spare || !isReplacing ? free(name) : name
                do {
                    try folder.rename(stagedName, over: final)
                } catch {
                    if let aside { try? folder.rename(aside, over: name) }
                    throw error
                }
                try folder.flush()
                return (final == name ? nil : place + final, aside.map { place + $0 })
            })
    }

    /// The backup gets its name only at the end, which is too late to learn that a stick refuses it.
    private static func checkName(_ name: [UInt8], in folder: Folder) throws {
        guard !NameForms.isPlain(name) else { return }
        do {
            try NewFile(name, in: folder).keep()
            try folder.remove(name)
        } catch {
            // What exists here is a link that leads nowhere, which `finish` spares.
            if error.isExisting { return }
            guard error.mayRefuseName else { throw error }
            throw PairSafeError(
                .failed, "unwritable-backup",
                "That disk takes no file named \(readable(name)). Use only letters, digits, dots and dashes. "
                    + "No backup was made.")
        }
    }

    /// A backup ends where its file does, so one on a whole disk could never be read back.
    private static func refuseBlockDevice(_ status: FileStatus?, named name: String) throws {
        guard status?.isBlockDevice == true else { return }
        throw PairSafeError(
            .usage, "block-device", "Cannot write to \(name): it is a block device. Mount it, and name a file on it.")
    }

    private static func writing<Value>(to name: String, _ step: () throws -> Value) throws -> Value {
        do { return try step() } catch let error as SystemError {
            let cause = error.isTooLarge ? "that disk holds no file so large; on FAT32 the limit is 4 GiB" : "\(error)"
            throw PairSafeError(
                .failed, error.isDiskFull ? "disk-full" : "unwritable-backup",
                "Cannot write to \(name): \(cause). No backup was made, and any earlier one is as it was.")
        }
    }
}
