/// One row of the table from which parsing, help and completion all work.
struct Usage: Sendable {
    let summary: String
    let operands: String
    let operandCount: ClosedRange<Int>
    let options: [Option]
    let example: String

    init(
        _ summary: String, operands: String = "", count: ClosedRange<Int> = 0...0, options: [Option] = [],
        example: String
    ) {
        self.summary = summary
        self.operands = operands
        operandCount = count
        self.options = options
        self.example = example
    }
}

/// A set of commands, named by their raw values.
protocol CommandTable: CaseIterable, RawRepresentable<String>, Sendable {
    /// What is typed before a command's name.
    static var prefix: String { get }
    var usage: Usage { get }
}

extension CommandTable {
    var synopsis: String {
        ([Self.prefix + rawValue, usage.operands] + usage.options.map { "[\($0.synopsis)]" })
            .filter { !$0.isEmpty }.joined(separator: " ")
    }
}

/// The commands of the program.
enum Command: String, CommandTable {
    case pair, create, open, list, sync, remove, verify, destroy, unpair
    case moveReceive = "move receive"
    case moveSend = "move send"
    case passphrase
    case setUp = "init"
    case doctor, help

    static let prefix: String = "pairsafe "

    var usage: Usage {
        switch self {
        case .pair:
            Usage(
                "Together: compare three words and remember each other", options: [.name, .reattach], example: "pair")
        case .create:
            Usage(
                "Together: make a safe and open it", operands: "SAFE", count: 1...1,
                options: [.with, .strict, .noExport, .alwaysWords, .idle, .allow], example: "create holiday")
        case .open:
            Usage(
                "Together: open a safe and give its prompt", operands: "[SAFE]", count: 0...1,
                options: [.with, .idle, .allow], example: "open holiday")
        case .list:
            Usage(
                "Show partners and safes, or the IDs of one safe's items", operands: "[SAFE]", count: 0...1,
                options: [.with], example: "list holiday")
        case .sync:
            Usage(
                "Together: even out closed safes without opening them", options: [.with, .watch],
                example: "sync --watch")
        case .remove:
            Usage(
                "Remove items from a closed safe, for good", operands: "SAFE ID...", count: 2...Int.max,
                options: [.with, .yes], example: "remove holiday 3fa9c2d1")
        case .verify:
            Usage(
                "Check the files of closed safes for rot", operands: "[SAFE]", count: 0...1, options: [.with],
                example: "verify holiday")
        case .destroy:
            Usage(
                "Destroy your half, so that a safe never opens again", operands: "[SAFE]", count: 0...1,
                options: [.with, .all, .yes], example: "destroy holiday")
        case .unpair:
            Usage(
                "Forget a partner and destroy every safe you share", operands: "PARTNER", count: 1...1,
                options: [.yes], example: "unpair ben")
        case .moveReceive:
            Usage(
                "On your new machine: show a code and take your safes", options: [.name, .qr],
                example: "move receive --qr")
        case .moveSend:
            Usage(
                "On your old machine: hand everything over, then erase it", options: [.scan, .cancel],
                example: "move send")
        case .passphrase:
            Usage("Change this machine's passphrase", example: "passphrase")
        case .setUp:
            Usage("Set this machine up (pair does so when needed)", options: [.name], example: "init --name ana")
        case .doctor:
            Usage("Check this machine, and say why the other is not found", example: "doctor --timeout 20")
        case .help:
            Usage("Explain a command", operands: "[COMMAND]", count: 0...2, example: "help create")
        }
    }
}

/// The commands at an open safe's prompt.
enum PromptCommand: String, CommandTable {
    case add, ls, view, browse, note, capture, export, mount, unmount, rm, sync, status, verify, rekey, policy, log,
        help,
        wait, lock

    static let prefix: String = ""

    /// Also takes the words that people try when they want to leave.
    init?(typed word: String) {
        self.init(rawValue: ["exit", "quit"].contains(word) ? "lock" : word)
    }

    var usage: Usage {
        switch self {
        case .add:
            Usage(
                "Put files and folders in the safe", operands: "PATH...", count: 1...Int.max, options: [.name],
                example: "add ~/Rome")
        case .ls:
            Usage(
                "List items", operands: "[NAME...]", count: 0...Int.max, options: [.long, .recursive],
                example: "ls Rome/*.jpg")
        case .view:
            Usage(
                "Show a picture, PDF or text, or play a video", operands: "NAME...", count: 1...Int.max,
                example: "view IMG_0412.jpg")
        case .browse:
            Usage("Look through a gallery", operands: "[NAME...]", count: 0...Int.max, example: "browse Rome")
        case .note:
            Usage("Type a short text, or change one", operands: "NAME [TEXT]", count: 1...2, example: "note wifi.txt")
        case .capture:
            Usage(
                "Take a photo or a video with the camera", operands: "photo|video [SECONDS]", count: 1...2,
                options: [.input, .name], example: "capture video 20")
        case .mount:
            Usage(
                "Let any program read, if your partner agrees", operands: "DIR", count: 1...1, example: "mount ~/Safe")
        case .unmount:
            Usage("End the mount", example: "unmount")
        case .export:
            Usage(
                "Copy items out, if your partner agrees", operands: "NAME... DEST", count: 1...Int.max,
                options: [.toCommand],
                example: "export Rome ~/Prints")
        case .rm:
            Usage(
                "Remove items for both of you, for good", operands: "NAME...", count: 1...Int.max, options: [.yes],
                example: "rm IMG_0412.jpg")
        case .sync:
            Usage("Wait until both machines hold the same", example: "sync")
        case .status:
            Usage("Show size, rules and what is in transit", example: "status")
        case .verify:
            Usage("Check that every item is whole", options: [.repair], example: "verify --repair")
        case .rekey:
            Usage("Replace both halves of the key", example: "rekey")
        case .policy:
            Usage(
                "Show or change the safe's rules", operands: "[export on|off | reads N]", count: 0...2,
                example: "policy export off")
        case .log:
            Usage("Show who added, read, exported and removed what", example: "log")
        case .help:
            Usage("Explain a command", operands: "[COMMAND]", count: 0...1, example: "help export")
        case .wait:
            Usage("Stay until your partner leaves", example: "wait")
        case .lock:
            Usage("Lock the safe for both of you", example: "lock")
        }
    }
}
