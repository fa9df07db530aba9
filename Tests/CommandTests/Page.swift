import Foundation

/// A Markdown page of this checkout.
struct Page: CustomStringConvertible {
    static let root = URL(filePath: #filePath).appending(path: "../../..").standardized

    let path: String
    /// The lines of each fenced block.
    private(set) var blocks: [[String]] = []
    private var prose: [String] = []

    init(_ path: String) throws {
        self.path = path
        var isFenced = false
        for line in try String(contentsOf: Self.root.appending(path: path), encoding: .utf8).split(separator: "\n") {
            if line.drop(while: \.isWhitespace).hasPrefix("```") {
                isFenced.toggle()
                if isFenced { blocks.append([]) }
            } else if isFenced {
                blocks[blocks.count - 1].append(String(line))
            } else {
                prose.append(String(line))
            }
        }
    }

    /// The README and everything in docs.
    static func all() throws -> [Page] {
        let names = try FileManager.default.contentsOfDirectory(atPath: root.appending(path: "docs").path)
        return try (["README.md"] + names.filter { $0.hasSuffix(".md") }.sorted().map { "docs/" + $0 }).map(Page.init)
    }

    var description: String { path }

    /// What stands between backticks.
    var spans: [String] { pieces(inCode: true).map { $0.replacingOccurrences(of: "\\|", with: "|") } }

    var links: [String] {
        pieces(inCode: false).joined().components(separatedBy: "](").dropFirst().map { String($0.prefix { $0 != ")" }) }
    }

    /// What may follow # in a link to this page.
    var anchors: [String] {
        prose.filter { $0.hasPrefix("#") }.map { heading in
            let title = heading.drop { "# ".contains($0) }.lowercased()
            return String(
                title.filter { $0.isLetter || $0.isNumber || " -_".contains($0) }.map { $0 == " " ? "-" : $0 })
        }
    }

    private func pieces(inCode: Bool) -> [String] {
        prose.joined(separator: " ").components(separatedBy: "`").enumerated()
            .filter { $0.offset.isMultiple(of: 2) != inCode }.map(\.element)
    }
}
