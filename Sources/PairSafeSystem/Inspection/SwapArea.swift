import Glibc

/// A place to which the kernel may page memory out.
package struct SwapArea: Sendable {
    private static let deepestStack: Int = 8

    package let path: [UInt8]

    package static func all() throws(SystemError) -> [SwapArea] {
        try contents(of: "/proc/swaps").split(separator: UInt8(ascii: "\n")).dropFirst().compactMap { line in
            line.split { $0 == UInt8(ascii: " ") || $0 == UInt8(ascii: "\t") }.first.map { SwapArea(escaped: $0) }
        }
    }

    /// The kernel writes white space and backslashes as three octal digits.
    private init(escaped: ArraySlice<UInt8>) {
        var (rest, path) = (escaped, [UInt8]())
        while let byte = rest.popFirst() {
            let code =
                byte == UInt8(ascii: "\\") ? UInt8(String(decoding: rest.prefix(3), as: UTF8.self), radix: 8) : nil
            path.append(code ?? byte)
            if code != nil { rest = rest.dropFirst(3) }
        }
        self.path = path
    }

    /// True if it is known to lie in memory or on dm-crypt.
    package var keepsPlaintextOffDisks: Bool {
        if path.starts(with: "/dev/zram".utf8) { return true }
        var status = stat()
        guard (try? Folder.current.call("stat", path, { stat($0, &status) })) != nil else { return false }
        let device = UInt64(status.st_mode & S_IFMT == S_IFBLK ? status.st_rdev : status.st_dev)
        let major = ((device >> 8) & 0xfff) | ((device >> 32) & 0xffff_f000)
        let minor = (device & 0xff) | ((device >> 12) & 0xffff_ff00)
        return Self.isEncrypted("/sys/dev/block/\(major):\(minor)", depth: 0)
    }

    /// A logical volume counts if all that it is made of does.
    private static func isEncrypted(_ device: String, depth: Int) -> Bool {
        let identity = (try? contents(of: "\(device)/dm/uuid")) ?? []
        if ["CRYPT-LUKS", "CRYPT-PLAIN"].contains(where: { identity.starts(with: $0.utf8) }) { return true }
        let parts = (try? Folder.current.folder(Array("\(device)/slaves".utf8), followingLink: true).names()) ?? []
        return depth < deepestStack && !parts.isEmpty
            && parts.allSatisfy {
                isEncrypted("\(device)/slaves/\(String(decoding: $0, as: UTF8.self))", depth: depth + 1)
            }
    }

    /// The kernel's files state no size, so they are read to their end.
    private static func contents(of path: String) throws(SystemError) -> [UInt8] {
        let file = try Folder.current.openStream(Array(path.utf8))
        let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 4096, alignment: 1)
        defer { buffer.deallocate() }
        var bytes: [UInt8] = []
        while true {
            let count = try file.readSome(into: buffer)
            if count == 0 { return bytes }
            bytes += buffer.prefix(count)
        }
    }
}
