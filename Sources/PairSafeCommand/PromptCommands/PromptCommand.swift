import PairSafeBrowsing

/// The commands at an open safe's prompt.
enum PromptCommand: String, CommandTable {
    case add, `import`, ls, view, browse, search, similar, note, capture, inbox, mv, album, date, trash, restore, rm
    case export, copy, mount, unmount, sync, status, verify, backup, rekey, policy, log, help, wait, lock

    static let prefix: String = ""

    /// Those that release 1 lacked. A script's line that names a safe like one of them still chooses that safe.
    static let later: Set<PromptCommand> = [.import, .copy, .backup, .date]

    static let synonyms: [String: String] = [
        "delete": "rm", "del": "rm", "remove": "rm", "erase": "rm", "unlink": "rm", "rmdir": "rm",
        "find": "search", "grep": "search", "locate": "search", "rename": "mv", "move": "mv", "mkdir": "mv",
        "cat": "view", "less": "view", "more": "view", "show": "view", "open": "view", "play": "view",
        "list": "ls", "dir": "ls", "tree": "ls", "cd": "ls", "cp": "export", "get": "export",
        "save": "export",
        "put": "add", "upload": "add", "edit": "note", "nano": "note", "vi": "note", "vim": "note",
        "undo": "restore", "undelete": "restore", "history": "log", "info": "status", "close": "lock",
    ]

    /// Also takes the words that people try when they want to leave.
    init?(typed word: String) {
        self.init(rawValue: ["exit", "quit"].contains(word) ? "lock" : word)
    }

    var usage: Usage {
        switch self {
        case .add:
            Usage(
                "Put files and folders in the safe", operands: "PATH...", count: 1...Int.max,
                options: [.into, .name, .move],
                example: "add ~/Rome")
        case .import:
            Usage(
                "Bring in only what is new", operands: "PATH...", count: 0...Int.max,
                options: [.into, .album, .again, .forget],
                example: "import ~/Pictures --into Photos")
        case .copy:
            Usage(
                "Put a note on the clipboard for 30 seconds", operands: "NAME", count: 1...1, example: "copy wifi.txt")
        case .backup:
            Usage(
                "Write your halves and items to one encrypted file", operands: "FILE", count: 1...1,
                options: [.keysOnly, .check, .yes], example: "backup /media/stick/ana.backup")
        case .ls:
            Usage(
                "List items", operands: "[NAME...]", count: 0...Int.max,
                options: [.long, .recursive, .removed] + ItemFilter.options,
                example: "ls Rome/*.jpg")
        case .view:
            Usage(
                "Show a picture, PDF or text, or play a video", operands: "[NAME...]", count: 0...Int.max,
                options: ItemFilter.options + [.graphics], example: "view IMG_0412.jpg")
        case .browse:
            Usage(
                "Look through a gallery", operands: "[NAME...]", count: 0...Int.max,
                options: ItemFilter.options + [.graphics],
                example: "browse Rome")
        case .search:
            Usage(
                "Find words in names, texts, PDFs and scans", operands: "WORDS...", count: 1...Int.max,
                options: [.wait, .now, .names] + ItemFilter.options, example: "search rent 2024")
        case .similar:
            Usage(
                "Find duplicates, and offer to keep the best", operands: "[NAME...]", count: 0...Int.max,
                options: [.yes, .list, .each], example: "similar Rome")
        case .inbox:
            Usage(
                "Show, accept or discard what was dropped", operands: "[accept | discard [ID...]]",
                count: 0...Int.max, options: [.yes], example: "inbox accept")
        case .mv:
            Usage(
                "Rename items, or move them to a folder", operands: "NAME... NEW", count: 2...Int.max,
                example: "mv scan.pdf Papers/")
        case .album:
            Usage(
                "Albums: list, add, remove, rename or delete", operands: "[ACTION ALBUM [NAME...]]", count: 0...Int.max,
                options: ItemFilter.options, example: "album add Best IMG_0412.jpg")
        case .date:
            Usage(
                "Say when pictures or videos were taken", operands: "WHEN NAME...", count: 0...Int.max,
                options: [.forget] + ItemFilter.options, example: "date 1987-06-14 Scans/wedding.jpg")
        case .trash:
            Usage(
                "Put items in the trash, or show it", operands: "[NAME...]", count: 0...Int.max,
                options: [.empty, .yes] + ItemFilter.options,
                example: "trash blurry.jpg")
        case .restore:
            Usage(
                "Take items out of the trash", operands: "NAME...", count: 0...Int.max, options: [.removed],
                example: "restore blurry.jpg")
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
                options: ItemFilter.options + [.flat, .toCommand],
                example: "export Rome ~/Prints")
        case .rm:
            Usage(
                "Remove items for both of you, for good", operands: "NAME...", count: 0...Int.max,
                options: [.yes, .removed],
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
                "Show or change the safe's rules", operands: "[export|nearby on|off | reads N]", count: 0...2,
                example: "policy export off")
        case .log:
            Usage(
                "Show who added, read, exported and removed what", operands: "[NAME...]", count: 0...Int.max,
                options: [.by, .action, .date], example: "log --action exported")
        case .help:
            Usage("Explain a command", operands: "[COMMAND]", count: 0...1, example: "help export")
        case .wait:
            Usage("Stay until your partner leaves", example: "wait")
        case .lock:
            Usage("Lock the safe for both of you", example: "lock")
        }
    }
}
