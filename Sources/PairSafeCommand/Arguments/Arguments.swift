import PairSafe
import PairSafeBrowsing

/// Words sorted into options and operands. Options may stand anywhere before `--`.
struct Arguments: Sendable {
    var operands: [Word] = []
    private var given: [(option: Option, value: [UInt8]?)] = []

    /// An option whose value is optional takes the next word, unless that is an option or one of `commandWords`.
    init(_ words: [Word], knowing known: [Option], commandWords: Set<String> = []) throws {
        var rest = words[...]
        while let word = rest.popFirst() {
            if !word.looksLikeOption {
                operands.append(word)
            } else if word.text == "--" {
                operands += rest
                return
            } else if word.bytes[1] != UInt8(ascii: "-") {
                given += try Self.options(lettered: word.text, among: known).map { ($0, nil) }
            } else {
                let parts = word.bytes.split(
                    separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
                let option = try Self.option(spelled: readable(Array(parts[0])), among: known)
                var value = parts.dropFirst().first.map(Array.init)
                if value == nil, let next = rest.first, Self.takes(next, option, commandWords: commandWords) {
                    value = rest.removeFirst().bytes
                }
                try Self.check(value, for: option)
                given.append((option, value))
            }
        }
    }

    func has(_ option: Option) -> Bool { given.contains { $0.option == option } }

    /// The last value given, so that a wrapper's defaults can be overridden.
    func value(of option: Option) -> [UInt8]? { values(of: option).last }

    func values(of option: Option) -> [[UInt8]] { given.compactMap { $0.option == option ? $0.value : nil } }

    /// Refuses options and operands that the command has no use for.
    func check(against command: some CommandTable, alsoAllowing common: [Option]) throws {
        let (usage, name) = (command.usage, command.rawValue)
        func misuse(_ problem: String) -> PairSafeError { .usage("\(problem) Usage: \(command.synopsis)") }
        if let stray = given.first(where: { !(usage.options + common).contains($0.option) }) {
            throw misuse("\"\(name)\" does not take \(stray.option.spelling).")
        }
        if operands.count < usage.operandCount.lowerBound { throw misuse("\"\(name)\" needs \(usage.operands).") }
        if operands.count > usage.operandCount.upperBound {
            throw misuse("\"\(operands[usage.operandCount.upperBound].text)\" is one word too many.")
        }
    }

    private static func takes(_ next: Word, _ option: Option, commandWords: Set<String>) -> Bool {
        switch option.value {
        case .none: false
        case .required: !(next.looksLikeOption && next.text.hasPrefix("--"))
        case .optional: !next.looksLikeOption && !commandWords.contains(next.text)
        }
    }

    private static func check(_ value: [UInt8]?, for option: Option) throws {
        switch (option.value, value?.isEmpty) {
        case (.none, .some):
            throw PairSafeError.usage("\(option.spelling) takes no value.")
        case (.required, nil), (_, true):
            throw PairSafeError.usage("\(option.spelling) needs a value: \(option.synopsis)")
        default:
            break
        }
    }

    private static func option(spelled spelling: String, among known: [Option]) throws -> Option {
        if let option = known.first(where: { $0.spelling == spelling }) { return option }
        throw unknownOption(spelling, among: known)
    }

    private static func options(lettered word: String, among known: [Option]) throws -> [Option] {
        try word.dropFirst().map { letter in
            if let option = known.first(where: { $0.letter == letter }) { return option }
            throw unknownOption(word, among: known)
        }
    }

    private static func unknownOption(_ word: String, among known: [Option]) -> PairSafeError {
        let advice = closest(to: String(word.drop { $0 == "-" }), among: known.map(\.rawValue))
            .map { "Did you mean --\($0)?" }
        return .usage("There is no option \(word). " + (advice ?? "Put -- before a name that starts with a dash."))
    }
}
