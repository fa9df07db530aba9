import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// Turns words into paths on this machine.
enum LocalPaths {
    /// Expands `~` and patterns. A plain path is passed on unchecked, for the library to report on.
    static func expand(_ typed: Word) throws -> [[UInt8]] {
        let word = typed.expandingTilde
        let patterns = word.components.map(Pattern.init)
        if patterns.allSatisfy(\.isLiteral) { return [word.bytes] }
        var paths: [[UInt8]] = [word.bytes.first == .slash ? [.slash] : []]
        for (index, pattern) in patterns.enumerated() {
            let isLast = index == patterns.count - 1
            // A folder is added whole, so a final `**` needs to go no deeper than `*`.
            if pattern.isAnyDepth, !isLast {
                paths = paths.flatMap(foldersAtAnyDepth)
            } else {
                paths = paths.flatMap { matches(of: pattern, in: $0) }.map { isLast ? $0 : $0 + [.slash] }
            }
        }
        let found = paths.filter { word.bytes.last == .slash ? isFolder($0) : exists($0) }
        if !found.isEmpty { return found }
        if exists(word.bytes) { return [word.bytes] }
        throw PairSafeError(.failed, "no-match", "No file matches \(typed.text). Nothing was added.")
    }

    /// The sorted names in a folder; none if it cannot be read. The empty path is the working directory.
    static func names(in folder: [UInt8]) -> [[UInt8]] {
        let names = try? Folder.current.folder(folder.isEmpty ? [.dot] : folder, followingLink: true).names()
        return (names ?? []).sorted { $0.precedes($1) }
    }

    static func isFolder(_ path: [UInt8], followingLink: Bool = true) -> Bool {
        (try? Folder.current.status(of: path, followingLink: followingLink))?.kind == .folder
    }

    private static func exists(_ path: [UInt8]) -> Bool {
        (try? Folder.current.status(of: path, followingLink: false)) != nil
    }

    private static func matches(of pattern: Pattern, in folder: [UInt8]) -> [[UInt8]] {
        if pattern.isLiteral { return [folder + pattern.word.bytes] }
        let wantsHidden = pattern.word.bytes.first == .dot
        return names(in: folder).filter { (wantsHidden || $0.first != .dot) && pattern.matches($0[...]) }
            .map { folder + $0 }
    }

    private static func foldersAtAnyDepth(_ folder: [UInt8]) -> [[UInt8]] {
        let children = names(in: folder).filter { $0.first != .dot && isFolder(folder + $0, followingLink: false) }
        return [folder] + children.flatMap { foldersAtAnyDepth(folder + $0 + [.slash]) }
    }
}
