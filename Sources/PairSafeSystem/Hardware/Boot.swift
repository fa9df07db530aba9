/// A moment that can be stored and compared in a later process, whatever happens to the date.
package struct Boot: Equatable, Sendable {
    /// Hexadecimal digits that differ after each start of the computer. Empty where the kernel does not say.
    package let id: String
    package let milliseconds: Int

    package init(id: String, milliseconds: Int) {
        self.id = id
        self.milliseconds = milliseconds
    }

    package static var current: Boot {
        let seconds = Double(kernelText("/proc/uptime").prefix { $0 != " " })
        let uptime = seconds.flatMap { Int(exactly: ($0 * 1000).rounded()) }
        return Boot(
            id: kernelText("/proc/sys/kernel/random/boot_id").filter(\.isHexDigit),
            milliseconds: uptime ?? Int(SystemScheduler().now / .milliseconds(1)))
    }

    private static func kernelText(_ path: String) -> String {
        var bytes = [UInt8](repeating: 0, count: 64)
        let count = bytes.withUnsafeMutableBytes { try? Folder.current.openStream(Array(path.utf8)).readSome(into: $0) }
        return String(decoding: bytes.prefix(count ?? 0), as: UTF8.self)
    }
}
