/// Help, made from the table of commands.
enum Help {
    static let purpose: String = "a safe that opens only while two people's machines are together"

    static func program() -> [Output] {
        let introduction = ["pairsafe: \(purpose).", "", "Usage: pairsafe COMMAND [OPTIONS]"]
        let chapters = Chapter.all.flatMap { [Output(nil, ["", $0.title + ":"])] + $0.commands.map(summary) }
        let promptCommands = wrappedAtSpaces(PromptCommand.allCases.map(\.rawValue).joined(separator: ", "), to: 76)
        let ending = [
            "", "\"pairsafe help COMMAND\" shows a command's own options.",
            "New here? Both of you run \"pairsafe pair\", then \"pairsafe create holiday\".",
        ]
        return [Output(nil, introduction)] + chapters + [
            Output(nil, ["", "Options for every command:"] + rows(for: Option.global)),
            Output(nil, ["", "At an open safe's prompt:"] + promptCommands.map { "  " + $0 }), Output(nil, ending),
        ]
    }

    private static func summary(of command: Command) -> Output {
        let usage = command.usage
        let line = "  " + padded(command.rawValue, to: 15) + usage.summary
        let example = padded("", to: 19) + "$ " + Command.prefix + usage.example
        return Output(event(for: command), usage.example == command.rawValue ? [line] : [line, example])
    }

    static func prompt() -> [Output] {
        let commands = PromptCommand.allCases.map { command in
            let (usage, name) = (command.usage, command.rawValue)
            let example = usage.example == name ? "" : usage.example
            let line = padded("\(name) \(usage.operands) ", to: 24) + usage.summary
            return Output(event(for: command), [line] + (example.isEmpty ? [] : [padded("", to: 26) + "> " + example]))
        }
        let ending = "Tab completes. Quotes, ~, * and ** work as in a shell. Ctrl-C cancels a command."
        return commands + [Output(nil, ["", ending])]
    }

    /// Help on the program's commands of that name, or failing those the prompt's.
    static func topic(_ name: String) throws -> [Output] {
        let commands = Command.allCases.filter { $0.rawValue == name || $0.rawValue.hasPrefix(name + " ") }
        if !commands.isEmpty {
            return Array(commands.map { [details(of: $0)] }.joined(separator: [Output(nil, [""])]))
        }
        guard let command = PromptCommand(rawValue: name) else { throw Command.unknown(name) }
        return [Output(nil, ["At an open safe's prompt:", ""]), details(of: command)]
    }

    static func details<Table: CommandTable>(of command: Table) -> Output {
        let usage = command.usage
        let options = usage.options.isEmpty ? [] : rows(for: usage.options) + [""]
        let example = "Example: " + Table.prefix + usage.example
        let summary = ["", usage.summary + ".", ""]
        return Output(event(for: command), synopsis(of: command) + summary + options + [example])
    }

    /// Broken between options, so that none is parted from its value.
    private static func synopsis(of command: some CommandTable) -> [String] {
        var lines = ["Usage:"]
        for part in command.synopsisParts {
            if lines[lines.count - 1].count + 1 + part.count > 80 { lines.append(padded("", to: 8)) }
            lines[lines.count - 1] += " " + part
        }
        return lines
    }

    private static func rows(for options: [Option]) -> [String] {
        options.map { "  " + padded($0.heading, to: 25) + $0.summary }
    }

    private static func event<Table: CommandTable>(for command: Table) -> JSONEvent {
        JSONEvent(
            "help",
            [
                "command": command.rawValue, "usage": command.synopsis, "summary": command.usage.summary,
                "example": Table.prefix + command.usage.example,
            ])
    }
}

extension Option {
    /// How a list of options names it.
    var heading: String { (letter.map { "-\($0), " } ?? "") + synopsis }
}
