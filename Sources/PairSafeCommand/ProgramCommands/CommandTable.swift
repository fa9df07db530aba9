/// One row of the table from which parsing, help, the manual page and completion all work.
struct Usage: Sendable {
    let summary: String
    let operands: String
    let operandCount: ClosedRange<Int>
    let options: [Option]
    let example: String

    init(
        _ summary: String, operands: String = "", count: ClosedRange<Int> = 0...0, options: [Option] = [],
        example: String
    ) {
        self.summary = summary
        self.operands = operands
        operandCount = count
        self.options = options
        self.example = example
    }
}

/// A set of commands, named by their raw values.
protocol CommandTable: CaseIterable, RawRepresentable<String>, Sendable {
    /// What is typed before a command's name.
    static var prefix: String { get }
    /// What people know from other programs, and the command that does that here.
    static var synonyms: [String: String] { get }
    var usage: Usage { get }
}

extension CommandTable {
    static var synonyms: [String: String] { [:] }

    var synopsis: String { synopsisParts.joined(separator: " ") }

    var synopsisParts: [String] {
        ([Self.prefix + rawValue, usage.operands] + usage.options.map { "[\($0.synopsis)]" }).filter { !$0.isEmpty }
    }
}
