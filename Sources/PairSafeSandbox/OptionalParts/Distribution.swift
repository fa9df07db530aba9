import CGLib

/// The family of Linux that a machine runs, which decides what its packages are called and how they are installed.
package enum Distribution: String, CaseIterable, Sendable {
    case debian, ubuntu, fedora, arch, other

    package static let current: Distribution = Distribution(id: osRelease("ID"), like: osRelease("ID_LIKE"))

    /// The fields `ID` and `ID_LIKE` of os-release, which lists the nearest relative first.
    package init(id: String, like relatives: String) {
        let names = [id] + relatives.split(separator: " ").map(String.init)
        self = names.lazy.compactMap(Distribution.init(rawValue:)).first ?? .other
    }

    private static func osRelease(_ field: String) -> String {
        guard let value = g_get_os_info(field) else { return "" }
        defer { g_free(value) }
        return String(cString: value)
    }
}
