/// The program's commands under one heading of help and of the manual page.
struct Chapter {
    let title: String
    let commands: [Command]

    /// Each chapter runs from the command named here to the next chapter's, in the order of `Command`'s cases.
    private static let starts: [Command: String] = [
        .pair: "First steps", .list: "Closed safes", .moveReceive: "Moving to a new machine", .backup: "Recovery",
        .passphrase: "Guards", .setUp: "Other",
    ]

    static var all: [Chapter] {
        Command.allCases.enumerated().compactMap { index, first in
            let others = Command.allCases[(index + 1)...].prefix { starts[$0] == nil }
            return starts[first].map { Chapter(title: $0, commands: [first] + others) }
        }
    }
}
