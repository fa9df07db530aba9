import Glibc

extension Folder {
    /// Gives a file in this folder another's name, in one step.
    package func rename(_ name: [UInt8], over other: [UInt8]) throws(SystemError) {
        let target = other.map { CChar(bitPattern: $0) } + [0]
        try call("rename", name) { renameat(descriptor, $0, descriptor, target) }
    }

    /// Opens a pipe or a device, and waits for a pipe's reader.
    package func openSink(_ path: [UInt8]) throws(SystemError) -> File { try open(path, flags: O_WRONLY) }
}
