import CFuse
import Glibc
import PairSafeSystem

/// The mounts that this user's pairsafe processes have made, as the kernel lists them.
package enum MountTable {
    package struct Entry: Equatable {
        /// Unique for as long as the mount's server runs.
        let device: [UInt8]
        package let folder: [UInt8]
    }

    static let subtype: String = "pairsafe"

    /// The server of a mount that lives may be stopped, and then never answers.
    private static let patience: Duration = .seconds(1)

    package static var entries: [Entry] { text.map { entries(in: $0, of: getuid()) } ?? [] }

    /// False if the table cannot be read.
    static func lacks(_ entry: Entry) -> Bool { text.map { !entries(in: $0, of: getuid()).contains(entry) } ?? false }

    private static var text: [UInt8]? {
        guard let file = try? Folder.current.open(Array("/proc/self/mountinfo".utf8), flags: O_RDONLY) else {
            return nil
        }
        defer { withExtendedLifetime(file) {} }
        var table: [UInt8] = []
        while let more = BorrowedStream(file.descriptor).read() { table += more }
        return table.isEmpty ? nil : table
    }

    /// Removes the mounts that a killed pairsafe left behind. Blocks, for a second at most.
    package static func clearDeadMounts() {
        let (folders, scheduler) = (entries.map(\.folder), SystemScheduler())
        guard !folders.isEmpty, let mounter = try? Mounter() else { return }
        let remaining = Monitor(folders.count, on: scheduler)
        for folder in folders {
            scheduler.spawn("dead mount") {
                if fuse_is_dead(folder.terminated) != 0 { mounter.detach(folder) }
                remaining.update { $0 -= 1 }
            }
        }
        _ = remaining.wait(until: scheduler.now + patience) { $0 == 0 ? () : nil }
    }

    static func entries(in table: [UInt8], of user: uid_t) -> [Entry] {
        table.split(separator: UInt8(ascii: "\n")).compactMap { line in
            let fields = line.split(separator: UInt8(ascii: " "))
            guard fields.count >= 10, fields[fields.count - 3].elementsEqual("fuse.\(subtype)".utf8) else { return nil }
            let options = fields[fields.count - 1].split(separator: UInt8(ascii: ","))
            guard options.contains(where: { $0.elementsEqual("user_id=\(user)".utf8) }) else { return nil }
            return Entry(device: Array(fields[2]), folder: unescaped(fields[4]))
        }
    }

    /// Spaces, newlines and backslashes are listed as a backslash and three octal digits.
    private static func unescaped(_ field: ArraySlice<UInt8>) -> [UInt8] {
        var (bytes, rest) = ([UInt8](), field)
        while let byte = rest.popFirst() {
            let code =
                byte == UInt8(ascii: "\\") ? UInt8(String(decoding: rest.prefix(3), as: UTF8.self), radix: 8) : nil
            if code != nil { rest = rest.dropFirst(3) }
            bytes.append(code ?? byte)
        }
        return bytes
    }
}

extension [UInt8] {
    /// As a C string.
    package var terminated: [CChar] { map { CChar(bitPattern: $0) } + [0] }
}
