import Foundation
import PairSafe
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeCommand

/// Reads what a page shows, with the program's own parsers. Nothing is run.
private struct Proofreader {
    private(set) var checked = 0
    private(set) var mistakes: [String] = []
    private let targets: [Substring]

    init() throws {
        let makefile = try String(contentsOf: Page.root.appending(path: "Makefile"), encoding: .utf8)
        targets = makefile.split(separator: "\n").filter { $0.first?.isLetter == true && !$0.contains(":=") }
            .filter { $0.contains(":") }.flatMap { $0.prefix { $0 != ":" }.split(separator: " ") }
    }

    mutating func read(block: [String]) {
        let isAllPrompt = block.allSatisfy { PromptCommand(typed: String($0.prefix { $0 != " " })) != nil }
        for line in block.joined(separator: "\n").replacingOccurrences(of: "\\\n", with: " ").split(separator: "\n") {
            // Two people's screens may stand side by side.
            for column in line.components(separatedBy: "  ") {
                read(isAllPrompt ? "safe> " + column : column, isMention: column.contains(" [--"))
            }
        }
    }

    /// A mention, in running text or as a synopsis, may leave out operands and have placeholders for values.
    mutating func read(_ line: String, isMention: Bool) {
        var words = SplitLine(bytes(isMention ? line.filter { !"[]".contains($0) } : line)).words
        guard let first = words.first?.text else { return }
        do {
            if first.last == ">", first.count > 1, first.dropLast().allSatisfy({ $0.isLetter || $0.isNumber }) {
                return try checkPrompt(Array(words.dropFirst()))
            }
            if first.last == "$" { words.removeFirst() }
            for command in words.split(whereSeparator: { ["|", "&&", "||", "&", ";"].contains($0.text) }) {
                let call = command.drop { $0.text == "sudo" || $0.text.contains("=") }.prefix { !Self.redirects($0) }
                if call.first?.text == "pairsafe" { try checkProgram(Array(call.dropFirst()), isMention: isMention) }
                if call.first?.text == "make" { try checkMake(call.dropFirst().map(\.text)) }
            }
        } catch {
            mistakes.append("\(line): \(error)")
        }
    }

    private static func redirects(_ word: Word) -> Bool {
        word.has("<", at: 0) || word.has(">", at: 0) || (word.has(">", at: 1) && word.bytes.first == UInt8(ascii: "2"))
    }

    private mutating func checkPrompt(_ words: [Word]) throws {
        guard let name = words.first?.text else { return }
        checked += 1
        guard let command = PromptCommand(typed: name) else { throw PromptCommand.unknown(name) }
        try Arguments(Array(words.dropFirst()), knowing: command.usage.options).check(
            against: command, alsoAllowing: [])
    }

    private mutating func checkProgram(_ words: [Word], isMention: Bool) throws {
        checked += 1
        let names = words.map(\.text)
        if isMention, names.isEmpty || !Command.group(names.joined(separator: " ")).isEmpty { return }
        let named = Command.allCases.first { names.starts(with: $0.rawValue.components(separatedBy: " ")) }
        guard isMention, let named, !names.contains("--help") else {
            _ = try Invocation(words.map(\.bytes))
            return
        }
        let rest = words.dropFirst(named.rawValue.split(separator: " ").count)
        var arguments = try Arguments(Array(rest), knowing: Option.allCases)
        while arguments.operands.count < named.usage.operandCount.lowerBound { arguments.operands.append(Word()) }
        try arguments.check(against: named, alsoAllowing: Option.global)
    }

    private mutating func checkMake(_ words: [String]) throws {
        checked += 1
        if let stray = words.first(where: { !$0.contains("=") && $0.first != "-" && !targets.contains($0[...]) }) {
            throw PairSafeError.usage("The Makefile has no target \(stray).")
        }
    }
}

@Suite struct DocumentationTests {
    @Test func everyCommandThatAPageShowsIsReal() throws {
        var checked = 0
        for page in try Page.all() {
            var reader = try Proofreader()
            for block in page.blocks { reader.read(block: block) }
            for span in page.spans { reader.read(span, isMention: true) }
            #expect(reader.mistakes == [], "in \(page)")
            checked += reader.checked
        }
        #expect(checked > 40)
    }

    @Test func everyExampleInTheManualIsReal() throws {
        let lines = ManualPage.examples.flatMap(\.lines)
        var reader = try Proofreader()
        reader.read(block: lines)
        #expect(reader.mistakes == [])
        #expect(reader.checked == lines.count)
    }

    @Test(arguments: [
        "pairsafe opne", "ana$ pairsafe pair      ben$ pairsafe pair --strict", "echo wait | pairsafe create > log",
        "A=b pairsafe open one two", "holiday> lock      holiday> brose", "holiday> mv one", "ls --unheard-of",
        "make && sudo make unheard-of",
    ])
    func aWrongCommandIsNoticed(line: String) throws {
        var reader = try Proofreader()
        reader.read(block: [line])
        #expect(reader.mistakes.count == 1)
    }

    @Test func everyRelativeLinkLeadsSomewhere() throws {
        let links = try Page.all().flatMap { page in page.links.filter { !$0.contains("://") }.map { (page, $0) } }
        #expect(links.count > 10)
        for (page, link) in links {
            let parts = link.components(separatedBy: "#")
            let folder = page.path.split(separator: "/").dropLast().map(String.init)
            let target = parts[0].isEmpty ? page.path : (folder + [parts[0]]).joined(separator: "/")
            let exists = FileManager.default.fileExists(atPath: Page.root.appending(path: target).path)
            #expect(exists, "\(link) in \(page)")
            if exists, parts.count > 1 { #expect(try Page(target).anchors.contains(parts[1]), "\(link) in \(page)") }
        }
    }

    @Test func everyCommandIsInOneChapter() {
        #expect(Chapter.all.flatMap(\.commands) == Command.allCases)
    }
}
