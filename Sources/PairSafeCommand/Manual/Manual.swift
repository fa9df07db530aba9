import PairSafe

extension Context {
    func printManual() throws {
        let lines = ManualPage.lines
        frontEnd.show(Output(JSONEvent("manual", ["text": lines.joined(separator: "\n") + "\n"]), lines))
    }

    func printCompletions() throws {
        let name = invocation.names.joined()
        guard let shell = Shell(rawValue: name) else {
            throw PairSafeError.usage(
                "There are no completions for \"\(name)\". Usage: \(Command.completions.synopsis)")
        }
        let lines = shell.script.split(separator: "\n", omittingEmptySubsequences: false).map(String.init)
        frontEnd.show(Output(JSONEvent("completions", ["shell": name, "text": shell.script + "\n"]), lines))
    }
}

private enum Shell: String {
    case bash, zsh, fish

    var script: String {
        switch self {
        case .bash: BourneCompletions.bash
        case .zsh: BourneCompletions.zsh
        case .fish: FishCompletions.script
        }
    }
}
