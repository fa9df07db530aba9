/// Completions for fish, which reads options by itself and needs help only with commands and operands.
enum FishCompletions {
    static var script: String {
        let own = Command.allCases.flatMap { command in
            command.usage.options.map { condition("\"\(command.rawValue)\" -ge 0") + " " + rule(for: $0) }
        }
        let rules = ["-f"] + Offer.places.flatMap(rules(for:)) + Option.global.map(rule(for:)) + own
        return ([reader, ""] + rules.map { "complete -c pairsafe " + $0 }).joined(separator: "\n")
    }

    private static var reader: String {
        let valued = Option.allCases.filter { $0.value != .none }.map(\.spelling).joined(separator: " ")
        let unfinished = Offer.unfinishedCommands.map(shellWord).joined(separator: " ")
        return """
            # Completions for fish, printed by "pairsafe completions fish".

            # Is the cursor in that command, after so many operands?
            function __pairsafe_at --argument-names wanted comparison operands
                set -l command ''
                set -l position 0
                set -l option ''
                for word in (commandline --current-process --tokenize --cut-at-cursor)[2..]
                    if string match --quiet -- '-*' $word
                        set option $word
                    else if contains -- $option \(valued)
                        set option ''
                    else if contains -- $command \(unfinished)
                        set command (string trim -- "$command $word")
                    else
                        set position (math $position + 1)
                    end
                end
                test "$command" = "$wanted"; and test $position $comparison $operands
            end
            """
    }

    private static func condition(_ arguments: String) -> String { "-n " + shellWord("__pairsafe_at " + arguments) }

    private static func rules(for place: Offer.Place) -> [String] {
        let when = condition("\"\(place.command)\" \(place.repeats ? "-ge" : "-eq") \(place.position)")
        return arguments(for: place.offer).map { when + " " + $0 }
    }

    private static func rule(for option: Option) -> String {
        var parts = ["-l", option.rawValue, "-d", shellWord(option.summary)]
        if let letter = option.letter { parts += ["-s", String(letter)] }
        if let offer = Offer(valueOf: option) { parts += ["-r", arguments(for: offer).first ?? "-f"] }
        return parts.joined(separator: " ")
    }

    private static func arguments(for offer: Offer) -> [String] {
        switch offer {
        case .nothing: []
        case .files: ["-F"]
        case .folders: ["-f -a '(__fish_complete_directories)'"]
        case .interfaces: ["-f -a '(__fish_print_interfaces)'"]
        case .one(let choices): choices.map { "-a \(shellWord($0.word)) -d \(shellWord($0.summary))" }
        case .list(let names):
            ["-f -a " + shellWord("(__fish_complete_list , \"string split ' ' '\(names.joined(separator: " "))'\")")]
        }
    }
}
