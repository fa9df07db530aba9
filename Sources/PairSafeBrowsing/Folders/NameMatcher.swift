import PairSafe

/// Says whether words name an item, going by that item alone. It is for the log, whose items may be long gone, so a name
/// that several have had stands for all of them.
package struct NameMatcher: Sendable {
    private struct Wanted {
        let parts: [Pattern]
        let wantsFolder: Bool
        /// One plain name, which an item or a folder may have at any depth.
        let isBare: Bool
        let startOfID: String?
    }

    private let wanted: [Wanted]

    package init(_ words: [Word]) throws {
        wanted = try words.map { word in
            guard !word.bytes.isEmpty else { throw PairSafeError.usage("An empty word names no item.") }
            let parts = word.components.filter { $0.bytes != [.dot] }.map(Pattern.init)
            return Wanted(
                parts: parts, wantsFolder: word.bytes.last == .slash,
                isBare: word.bareName != nil && parts.allSatisfy(\.isLiteral),
                startOfID: word.bytes.count < ItemTree.shortestID ? nil : word.text.lowercased())
        }
    }

    package func matches(id: String, name: [UInt8]) -> Bool {
        let path = name.split(separator: .slash)
        return wanted.contains { wanted in
            let path = wanted.wantsFolder ? path.dropLast() : path[...]
            return wanted.startOfID.map(id.hasPrefix) == true || Self.path(path, startsWith: wanted.parts)
                || (wanted.isBare && path.contains(where: wanted.parts[0].matches))
        }
    }

    private static func path(_ path: ArraySlice<ArraySlice<UInt8>>, startsWith parts: [Pattern]) -> Bool {
        // Each depth that the parts so far can have reached, in order.
        var depths = [0]
        for (index, part) in parts.enumerated() {
            guard let least = depths.first else { return false }
            if part.isAnyDepth, index < parts.count - 1 {
                depths = Array(least...path.count)
            } else {
                depths = depths.filter {
                    $0 < path.count && (part.matches(path[$0]) || part.word.bytes[...] == path[$0])
                }
                .map { $0 + 1 }
            }
        }
        return !depths.isEmpty
    }
}
