import PairSafe

/// Decides which line of a script is a command and which answers what.
///
/// The outcome does not depend on whether a line arrives before or after its question, except that the partner
/// gets no yes in advance.
struct ScriptInput: Sendable {
    enum Effect: Equatable {
        case answer(id: Int, Answer)
        /// A numbered answer that its question cannot take.
        case misfit(id: Int)
    }

    private struct Line {
        let position: Int
        let bytes: [UInt8]
        let text: String
    }

    private(set) var hasEnded: Bool = false
    private var lines: ArraySlice<Line> = []
    private var bareAnswers: ArraySlice<Line> = []
    private var numberedAnswers: [Int: Answer] = [:]
    private var open: [(id: Int, query: Query)] = []
    private var lastID: Int = 0
    private var lastUnforeseenID: Int = 1_000_000
    private var received: Int = 0

    var heldCount: Int { lines.count + bareAnswers.count + numberedAnswers.count }

    var unrunCommands: [[UInt8]] { lines.filter { !$0.text.hasPrefix("#") }.map(\.bytes) }

    mutating func receive(_ line: [UInt8]) -> [Effect] {
        var bytes = line[...]
        if received == 0, bytes.starts(with: [0xef, 0xbb, 0xbf]) { bytes.removeFirst(3) }
        if bytes.last == UInt8(ascii: "\r") { bytes.removeLast() }
        received += 1
        let line = Line(position: received, bytes: Array(bytes), text: readable(Array(bytes)).trimmed)
        let words = line.text.split(maxSplits: 2, whereSeparator: \.isWhitespace)
        guard let first = words.first else { return [] }
        if let answer = Answer(yesOrNo: first), words.count == 2, let id = Int(words[1]) {
            guard id > lastID || open.contains(where: { $0.id == id }) else { return [.misfit(id: id)] }
            numberedAnswers[id] = numberedAnswers[id] ?? answer
        } else if Answer(yesOrNo: line.text) != nil {
            bareAnswers.append(line)
        } else {
            lines.append(line)
        }
        return settle()
    }

    mutating func end() -> [Effect] {
        hasEnded = true
        return settle()
    }

    /// Numbers a question, from 1.
    mutating func ask(_ query: Query) -> (id: Int, effects: [Effect]) {
        if query.isUnforeseen {
            lastUnforeseenID += 1
            open.append((lastUnforeseenID, query))
            return (lastUnforeseenID, settle())
        }
        lastID += 1
        // The partner chooses when to ask, and so could catch a yes that was written for another question.
        if query.isPartnersRequest, numberedAnswers[lastID] == .yes { numberedAnswers[lastID] = nil }
        open.append((lastID, query))
        return (lastID, settle())
    }

    mutating func withdraw(_ id: Int) { open.removeAll { $0.id == id } }

    mutating func nextCommand() -> [UInt8]? {
        while let line = lines.popFirst() {
            if !line.text.hasPrefix("#") { return line.bytes }
        }
        return nil
    }

    private mutating func settle() -> [Effect] {
        var effects: [Effect] = []
        for (id, query) in open {
            var answer = numberedAnswers.removeValue(forKey: id)
            if answer == .yes, query.form != .yesOrNo, query.form != .line {
                effects.append(.misfit(id: id))
                answer = nil
            }
            guard let answer = answer ?? takeHeldAnswer(to: query) ?? (hasEnded ? .undecided : nil) else { continue }
            withdraw(id)
            effects.append(.answer(id: id, answer))
        }
        return effects
    }

    /// Takes the earliest held line that fits the question.
    private mutating func takeHeldAnswer(to query: Query) -> Answer? {
        let bare =
            query.isPartnersRequest || query.isUnforeseen
            ? nil : bareAnswers.firstIndex { query.answer(from: $0.text) != nil }
        let other = query.form == .yesOrNo ? nil : lines.firstIndex { Self.canAnswer($0.text, query) }
        if let other, bare.map({ lines[other].position < bareAnswers[$0].position }) ?? true {
            return query.answer(from: lines.remove(at: other).text)
        }
        return bare.flatMap { query.answer(from: bareAnswers.remove(at: $0).text) }
    }

    private static func canAnswer(_ text: String, _ query: Query) -> Bool {
        if query.form == .line { return true }
        let command = PromptCommand(typed: String(text.prefix { !$0.isWhitespace }))
        let isCommand = command.map { !PromptCommand.later.contains($0) } ?? false
        return !isCommand && !text.hasPrefix("#") && query.answer(from: text) != nil
    }
}
