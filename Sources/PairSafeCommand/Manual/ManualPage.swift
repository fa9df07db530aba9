/// pairsafe(1). Its commands and options come from their tables.
enum ManualPage {
    static var lines: [String] {
        let sections: [(title: String, body: [String])] = [
            ("NAME", [Roff.line("pairsafe - " + Help.purpose)]),
            ("SYNOPSIS", [".B pairsafe", ".I COMMAND", ".RI [ OPTIONS ]"]),
            ("DESCRIPTION", description),
            ("COMMANDS", Chapter.all.flatMap { Roff.subsection($0.title, $0.commands.flatMap { entry(for: $0) }) }),
            ("OPTIONS", Roff.paragraphs(optionRules) + entries(for: Option.global)),
            ("THE PROMPT", Roff.paragraphs(promptRules) + PromptCommand.allCases.flatMap { entry(for: $0) }),
            ("SCRIPTS", Roff.paragraphs(scriptRules)),
            ("EXIT STATUS", exitStatuses),
            ("ENVIRONMENT", environment.flatMap { Roff.entry($0.name, $0.meaning) }),
            ("FILES", files.flatMap { Roff.entry($0.name, $0.meaning) }),
            ("EXAMPLES", examples.flatMap { [".PP", Roff.line($0.purpose)] + Roff.example($0.lines) }),
            ("SEE ALSO", Roff.paragraphs(furtherReading)),
        ]
        // No hyphenation and no stretched spaces: much of the text is to be typed.
        let heading = [
            ".TH PAIRSAFE 1 \"\" \"pairsafe \(PairSafeMain.version)\" \"User Commands\"", ".nr HY 0", ".nh", ".ad l",
        ]
        return heading + sections.flatMap { Roff.section($0.title, $0.body) }
    }

    private static func entry<Table: CommandTable>(for command: Table) -> [String] {
        let usage = command.usage
        let example =
            usage.example == command.rawValue ? [] : [".br", Roff.line("Example: " + Table.prefix + usage.example)]
        return Roff.entry(command.synopsis, usage.summary + ".") + example + Roff.indented(entries(for: usage.options))
    }

    private static func entries(for options: [Option]) -> [String] {
        options.flatMap { Roff.entry($0.heading, $0.summary + ".") }
    }

    private static var exitStatuses: [String] {
        sequence(first: ExitStatus.done) { ExitStatus(rawValue: $0.rawValue + 1) }
            .flatMap { Roff.entry(String($0.rawValue), meaning(of: $0)) }
    }

    private static func meaning(of status: ExitStatus) -> String {
        switch status {
        case .done: "Done; or the safe locked because one of the two left or was idle."
        case .failed: "Failed or interrupted; or a command in a script failed, skipped something or never ran."
        case .usage: "Wrong usage."
        case .wrongPassphrase: "Wrong passphrase or PIN, or locked out."
        case .notFound: "The other machine was not found in time."
        case .refused: "Words, code or confirmation did not match, or the partner said no or destroyed their half."
        case .cutOff: "Locked because the partner went silent or the connection dropped."
        case .damaged: "Stored data is damaged or from a newer version."
        }
    }

    private static let description: [String] = Roff.paragraphs(
        """
        pairsafe keeps photos, videos and documents for two people. Each machine holds half of a safe's key and an \
        encrypted copy of every item. The machines find each other on the local network, and two seconds after they \
        part, the safe locks. There is no server and no account.
        """,
        """
        A command marked "Together" is run by both people at about the same time. Unless you have made a backup, \
        losing either machine or either passphrase loses the safe.
        """)

    private static let optionRules: String = """
        Every command takes these. Options may stand before or after the command, and everything after -- is a name. \
        Secrets never come from arguments or the environment.
        """

    private static let promptRules: String = """
        An open safe takes these commands. Quotes, ~ and patterns work as in a shell. A NAME is an item's path, a \
        folder, a pattern, a base name that only one item has, or an ID. Tab completes, Ctrl-C cancels a command, and \
        Ctrl-D locks.
        """

    private static let scriptRules: String = """
        With --json, or without a terminal, standard input takes one line at a time: a command of the prompt, or an \
        answer. Questions are numbered, and "yes N" or "no N" answers one. At the end of input the commands finish, \
        both machines sync, and the safe locks.
        """

    private static let environment: [(name: String, meaning: String)] = [
        ("PAIRSAFE_HOME", "This machine's files, unless --home is given."),
        ("XDG_DATA_HOME", "Without either, they are in its subfolder pairsafe."),
        ("NO_COLOR", "Turns colour off."),
        (GraphicsChoice.variable, "How pictures are drawn, unless --graphics is given."),
        ("TERM, TERM_PROGRAM, COLORTERM", "Help to choose how pictures are drawn."),
        ("DISPLAY, WAYLAND_DISPLAY", "The desktop on which video plays."),
        ("TPM2TOOLS_TCTI, TSS2_TCTI", "How to reach the TPM, if it is not this machine's usual device."),
        ("PATH", "Where optional programs are found. \"pairsafe doctor\" names those that are missing."),
    ]

    private static let files: [(name: String, meaning: String)] = [
        (
            "~/.local/share/pairsafe",
            "The default home: this machine's keys, halves and encrypted items. Two homes are two machines."
        ),
        (
            "~/.local/share/pairsafe/key",
            "The secret that opens everything else in the home, under your passphrase. Without it the halves are lost."
        ),
    ]

    static let examples: [(purpose: String, lines: [String])] = [
        ("Both people pair once, and make a safe:", ["$ pairsafe pair", "$ pairsafe create holiday"]),
        (
            "Either of them fills it, looks through it and locks it:",
            ["holiday> add ~/Pictures/Rome", "holiday> browse", "holiday> lock"]
        ),
        (
            "Where the network hides the machines from each other, one listens and the other dials:",
            ["$ pairsafe open holiday --listen 4700", "$ pairsafe open holiday --connect 192.168.1.7:4700"]
        ),
        (
            "A script exports a folder, and the partner's script agrees:",
            [
                "$ echo 'export Rome out' | pairsafe open --passphrase-file ana",
                "$ echo wait | pairsafe open --passphrase-file ben --allow export",
            ]
        ),
    ]

    private static let furtherReading: String = """
        README.md and the folder docs, which are installed in share/doc/pairsafe. docs/security.md says what a safe \
        protects against and what it does not, and docs/commands.md lists the JSON events.
        """
}
