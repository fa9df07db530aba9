/// Help, made from the table of commands.
enum Help {
    static func program() -> [Message] {
        let introduction = [
            "pairsafe: a safe that opens only while two people's machines are together.", "",
            "Usage: pairsafe COMMAND [OPTIONS]", "", "Commands:",
        ]
        let commands = Command.allCases.map { command in
            let lines = [
                "  " + padded(command.rawValue, to: 14) + command.usage.summary,
                padded("", to: 18) + "$ " + Command.prefix + command.usage.example,
            ]
            return Message(event(for: command), lines)
        }
        let promptCommands = wrappedAtSpaces(PromptCommand.allCases.map(\.rawValue).joined(separator: ", "), to: 76)
        let ending =
            ["", "At an open safe's prompt:"] + promptCommands.map { "  " + $0 }
            + ["", "\"pairsafe help COMMAND\" shows a command's own options."]
        return [Message(nil, introduction)] + commands
            + [Message(nil, ["", "Options for every command:"] + rows(for: Option.global) + ending)]
    }

    static func prompt() -> [Message] {
        let commands = PromptCommand.allCases.map { command in
            let (usage, name) = (command.usage, command.rawValue)
            let example = usage.example == name ? "" : usage.example
            let line = padded("\(name) \(usage.operands) ", to: 24) + usage.summary
            return Message(event(for: command), [line] + (example.isEmpty ? [] : [padded("", to: 26) + "> " + example]))
        }
        let ending = "Tab completes. Quotes, ~, * and ** work as in a shell. Ctrl-C cancels a command."
        return commands + [Message(nil, ["", ending])]
    }

    /// Help on the program's commands of that name, or failing those the prompt's.
    static func topic(_ name: String) throws -> [Message] {
        let commands = Command.allCases.filter { $0.rawValue == name || $0.rawValue.hasPrefix(name + " ") }
        if !commands.isEmpty {
            return Array(commands.map { [details(of: $0)] }.joined(separator: [Message(nil, [""])]))
        }
        guard let command = PromptCommand(rawValue: name) else { throw Command.unknown(name) }
        return [Message(nil, ["At an open safe's prompt:", ""]), details(of: command)]
    }

    static func details<Table: CommandTable>(of command: Table) -> Message {
        let usage = command.usage
        let options = usage.options.isEmpty ? [] : rows(for: usage.options) + [""]
        let example = "Example: " + Table.prefix + usage.example
        return Message(
            event(for: command), ["Usage: " + command.synopsis, "", usage.summary + ".", ""] + options + [example])
    }

    private static func rows(for options: [Option]) -> [String] {
        options.map { option in
            "  " + padded((option.letter.map { "-\($0), " } ?? "") + option.synopsis, to: 25) + option.summary
        }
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
