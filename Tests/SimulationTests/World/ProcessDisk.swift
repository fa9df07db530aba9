import Glibc
import PairSafeSystem

/// A drive as one process sees it. Every change is a step at which the process may be stopped.
struct ProcessDisk: Disk, @unchecked Sendable {
    let life: Life
    let drive: Drive

    func open(_ path: String, _ mode: DiskFileMode) throws(SystemError) -> any DiskFile {
        life.work?.append("open")
        drive.whenOpened()
        try life.checkAlive()
        if mode == .read { return DriveFile(try drive.node(path), path: path, on: self) }
        let (folder, name) = try drive.place(path)
        try life.step()
        let node = if let old = folder.entries[name] { old } else { try make(name, in: folder, isFolder: false) }
        if mode == .replace { (node.bytes, node.hasLostWrites) = ([], false) }
        return DriveFile(node, path: path, on: self)
    }

    func names(in folder: String) throws(SystemError) -> [String] {
        life.work?.append("list")
        try life.checkAlive()
        let node = try drive.node(folder)
        guard node.isFolder else { throw SystemError("open", code: ENOTDIR) }
        return node.entries.keys.sorted()
    }

    func makeFolder(_ path: String) throws(SystemError) {
        let (folder, name) = try drive.place(path)
        guard path != ".", folder.entries[name] == nil else { return }
        try life.step()
        _ = try make(name, in: folder, isFolder: true)
    }

    func rename(_ path: String, to newPath: String, replacing: Bool) throws(SystemError) {
        try life.step()
        let (node, from, to) = (try drive.node(path), try drive.place(path), try drive.place(newPath))
        guard replacing || to.folder.entries[to.name] == nil else { throw SystemError("rename", code: EEXIST) }
        drive.change((from.folder, from.name, nil), (to.folder, to.name, drive.losesRename(newPath) ? nil : node))
    }

    func remove(_ path: String) throws(SystemError) {
        guard try !drive.node(path).isFolder else { throw SystemError("unlink", code: EISDIR) }
        try unlink(path)
    }

    func removeFolder(_ path: String) throws(SystemError) {
        guard try drive.node(path).entries.isEmpty else { throw SystemError("rmdir", code: ENOTEMPTY) }
        try unlink(path)
    }

    func flush(_ paths: [String]) throws(SystemError) {
        for path in paths { try DriveFile(drive.node(path), path: path, on: self).flush() }
    }

    func freeBytes() throws(SystemError) -> Int { drive.freeBytes }

    func lock(_ path: String) throws(SystemError) -> (any DiskFile)? {
        life.work?.append("lock")
        try life.checkAlive()
        if drive.locks[path]?.file?.disk.life.isAlive == true { return nil }
        let file = DriveFile(Drive.Node(isFolder: false), path: path, on: self)
        drive.locks[path] = Drive.Weak(file: file)
        return file
    }

    func isHome(_ status: FileStatus) -> Bool { false }

    private func make(_ name: String, in folder: Drive.Node, isFolder: Bool) throws(SystemError) -> Drive.Node {
        guard !drive.isFull else { throw SystemError("open", code: ENOSPC) }
        let node = Drive.Node(isFolder: isFolder)
        drive.change((folder, name, node))
        return node
    }

    private func unlink(_ path: String) throws(SystemError) {
        try life.step()
        let (folder, name) = try drive.place(path)
        drive.change((folder, name, nil))
    }
}

final class DriveFile: DiskFile, @unchecked Sendable {
    let disk: ProcessDisk
    private let node: Drive.Node
    private let path: String

    init(_ node: Drive.Node, path: String, on disk: ProcessDisk) {
        self.node = node
        self.path = path
        self.disk = disk
    }

    func size() -> Int { node.bytes.count }
    func isUnlinked() -> Bool { node.isUnlinked }

    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError) -> Int {
        disk.life.work?.append("read \(buffer.count)")
        disk.drive.whenRead(path)
        try disk.life.checkAlive()
        return node.bytes.withUnsafeBytes {
            let part = UnsafeRawBufferPointer(rebasing: $0.dropFirst(offset).prefix(buffer.count))
            buffer.copyMemory(from: part)
            return part.count
        }
    }

    func write(_ bytes: UnsafeRawBufferPointer, at offset: Int) throws(SystemError) {
        disk.life.work?.append("write \(bytes.count)")
        try disk.life.step()
        // A write to a full disk may get half way.
        let isRefused = disk.drive.isFull && offset + bytes.count > node.bytes.count
        let part = UnsafeRawBufferPointer(rebasing: bytes.prefix(isRefused ? bytes.count / 2 : bytes.count))
        resize(to: max(node.bytes.count, offset + part.count))
        node.bytes.withUnsafeMutableBytes {
            UnsafeMutableRawBufferPointer(rebasing: $0[offset...]).copyMemory(from: part)
        }
        if isRefused { throw SystemError("write", code: ENOSPC) }
    }

    func truncate(to size: Int) throws(SystemError) {
        try disk.life.step()
        resize(to: size)
    }

    func flush() throws(SystemError) {
        disk.life.work?.append("flush")
        disk.life.world.pass(disk.drive.flushTime)
        try disk.life.step()
        if disk.drive.failsFlush(path) {
            node.hasLostWrites = true
            throw SystemError("fsync", code: EIO)
        }
        disk.drive.flush(node, path: path)
    }

    private func resize(to size: Int) {
        node.bytes.removeLast(max(node.bytes.count - size, 0))
        node.bytes += [UInt8](repeating: 0, count: size - node.bytes.count)
    }
}
