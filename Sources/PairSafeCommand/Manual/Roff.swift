/// Lines of a manual page, in the macros of man(7). Every function takes plain text.
enum Roff {
    static func section(_ title: String, _ body: [String]) -> [String] { [".SH " + escaped(title)] + body }

    static func subsection(_ title: String, _ body: [String]) -> [String] { [".SS " + escaped(title)] + body }

    static func paragraphs(_ texts: String...) -> [String] {
        Array(texts.map { [line($0)] }.joined(separator: [".PP"]))
    }

    /// A term in bold, and what it means.
    static func entry(_ term: String, _ meaning: String) -> [String] {
        [".TP", "\\fB" + escaped(term) + "\\fR", line(meaning)]
    }

    static func indented(_ body: [String]) -> [String] { body.isEmpty ? [] : [".RS"] + body + [".RE"] }

    /// Lines to be typed, which are not filled.
    static func example(_ lines: [String]) -> [String] { [".IP", ".EX"] + lines.map(line) + [".EE"] }

    /// A line that starts with a dot would be a request.
    static func line(_ text: String) -> String { (text.hasPrefix(".") ? "\\&" : "") + escaped(text) }

    /// Also keeps characters from being set as their typographic cousins, which a shell would not take.
    private static func escaped(_ text: String) -> String {
        let escapes: [Character: String] = [
            "\\": "\\e", "-": "\\-", "'": "\\(aq", "\"": "\\(dq", "`": "\\(ga", "~": "\\(ti", "^": "\\(ha",
        ]
        return text.map { escapes[$0] ?? String($0) }.joined()
    }
}
