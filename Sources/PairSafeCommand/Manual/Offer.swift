/// What a shell's Tab offers at one place on the command line. Names of safes and partners are behind the
/// passphrase, so there it offers nothing.
enum Offer {
    typealias Choice = (word: String, summary: String)

    case nothing, files, folders, interfaces
    case one(of: [Choice])
    /// Several, with commas between them.
    case list(of: [String])

    /// The offer for one operand, counted from 0, and with `repeats` for all that follow it.
    struct Place {
        let command: String
        var position: Int = 0
        var repeats: Bool = false
        let offer: Offer
    }

    /// Goes by the name that help gives to an operand or a value.
    private init(placeholder: String) {
        let name = placeholder.filter { !"[].".contains($0) }
        self =
            switch name {
            case "FILE", "PATH", "PICTURE": .files
            case "DIR": .folders
            case _ where name.contains("|"): .one(of: name.split(separator: "|").map { (String($0), "") })
            default: .nothing
            }
    }

    /// Nil if the option takes no value.
    init?(valueOf option: Option) {
        switch (option, option.value) {
        case (_, .none): return nil
        case (.allow, _): self = .list(of: Invocation.allowable)
        case (.graphics, _): self = .one(of: GraphicsChoice.allCases.map { ($0.rawValue, "") })
        case (.interface, _): self = .interfaces
        case (_, .required(let name)), (_, .optional(let name)): self.init(placeholder: name)
        }
    }

    /// The starts of a line after which the next word is still part of a command's name.
    static var unfinishedCommands: [String] { commandWords.map(\.command) }

    static var places: [Place] {
        let operands = Command.allCases.filter { $0 != .help }.flatMap { command in
            command.usage.operands.split(separator: " ").enumerated().map { position, name in
                Place(
                    command: command.rawValue, position: position, repeats: name.contains("."),
                    offer: Offer(placeholder: String(name)))
            }
        }
        return commandWords + operands
    }

    /// First and second words, at the start of the line and after `help`.
    private static var commandWords: [Place] {
        var (firstWords, secondWords): ([Choice], [Place]) = ([], [])
        for command in Command.allCases where !firstWords.contains(where: { $0.word == command.word }) {
            let group: [Choice] = Command.group(command.word).map {
                (String($0.rawValue.dropFirst(command.word.count + 1)), $0.usage.summary)
            }
            let summary = group.isEmpty ? command.usage.summary : group.map(\.word).joined(separator: " or ")
            firstWords.append((command.word, summary))
            if group.isEmpty { continue }
            secondWords += [command.word, "help " + command.word].map { Place(command: $0, offer: .one(of: group)) }
        }
        let prompt: [Choice] = PromptCommand.allCases.filter { Command(rawValue: $0.rawValue) == nil }
            .map { ($0.rawValue, $0.usage.summary) }
        return [
            Place(command: "", offer: .one(of: firstWords)),
            Place(command: "help", offer: .one(of: firstWords + prompt)),
        ]
            + secondWords
    }
}

/// One word, written so that bash, zsh and fish all read it alike.
func shellWord(_ text: String) -> String {
    "'" + text.map { "'\\".contains($0) ? "'\\\($0)'" : String($0) }.joined() + "'"
}
