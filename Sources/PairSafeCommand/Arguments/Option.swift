/// Every option, of the program and of the prompt. The raw value follows `--`.
enum Option: String, CaseIterable, Sendable {
    case home, listen, connect, interface, port, timeout, json, help, version
    case passphraseFile = "passphrase-file"
    case pinFile = "pin-file"
    case secretFile = "secret-file"
    case name, reattach, with, idle, allow, watch, yes, all, qr, scan, cancel, long, recursive, repair
    case input, strict, nearby, discard, move, tpm, pin, check, removed, graphics
    case wait, now, names, list, each
    case into, again, forget, flat, action, date, after, reopen
    case album, type, size, by, taken, sort, empty
    case keysOnly = "keys-only"
    case newCode = "new-code"
    case ownPassphrase = "own-passphrase"
    case toCommand = "to-command"
    case noExport = "no-export"
    case alwaysWords = "always-words"

    /// What follows an option, with its name in help.
    enum Value: Equatable {
        case none
        case required(String)
        case optional(String)
    }

    /// The options that every command of the program takes.
    static let global: [Option] = [
        .home, .passphraseFile, .pinFile, .secretFile, .listen, .connect, .interface, .port, .timeout, .json, .help,
        .version,
    ]

    var spelling: String { "--" + rawValue }

    var letter: Character? {
        switch self {
        case .help: "h"
        case .yes: "y"
        case .long: "l"
        case .recursive: "R"
        default: nil
        }
    }

    var value: Value { entry.value }
    var summary: String { entry.summary }

    var synopsis: String {
        switch value {
        case .none: spelling
        case .required(let name): "\(spelling) \(name)"
        case .optional(let name): "\(spelling)[=\(name)]"
        }
    }

    private var entry: (value: Value, summary: String) {
        switch self {
        case .home: (.required("DIR"), "This machine's files (or PAIRSAFE_HOME)")
        case .passphraseFile: (.required("FILE"), "Read the passphrase from a file or pipe")
        case .pinFile: (.required("FILE"), "Read the PIN from here, if one is set")
        case .secretFile: (.required("FILE"), "Read the secret that is being set from here")
        case .listen: (.required("[ADDRESS:]PORT"), "Skip discovery and wait to be dialled")
        case .connect: (.required("HOST:PORT"), "Skip discovery and dial until the timeout")
        case .interface: (.required("NAME"), "Limit discovery to one network interface")
        case .port: (.required("PORT"), "Fix discovery's port, for a firewall rule")
        case .timeout: (.required("SECONDS"), "How long to wait for the other machine (120)")
        case .json: (.none, "One JSON object a line on standard output")
        case .help: (.none, "Show help")
        case .version: (.none, "Show the version")
        case .name: (.required("NAME"), "Your name, when setting up; or the new item's")
        case .reattach: (.none, "Let safes that you already share follow this pairing")
        case .with: (.required("PARTNER"), "Which partner, if you have several")
        case .strict: (.none, "Make a safe in which each read is seen by the other")
        case .noExport: (.none, "Make a safe that refuses every export")
        case .alwaysWords: (.none, "Compare three words at every opening")
        case .nearby: (.none, "Open only on a short link, or else after words")
        case .idle: (.required("MINUTES"), "Lock when you are idle this long (10; 0 is never)")
        case .allow: (.required("REQUESTS"), "Say yes in advance, as in --allow export,create")
        case .graphics: (.required("KIND"), "Pictures as kitty, iterm2, sixel or blocks (auto)")
        case .watch: (.none, "Keep syncing whenever the partner is near")
        case .yes: (.none, "Skip the confirmation")
        case .all: (.none, "Destroy your half of every safe")
        case .qr: (.none, "Also show the code as a QR code")
        case .scan: (.optional("PICTURE"), "Read the QR code from the camera, or a picture")
        case .cancel: (.none, "Give up an interrupted move")
        case .long: (.none, "Also show IDs, dates and who added each item")
        case .recursive: (.none, "List every depth")
        case .input: (.required("DEVICE"), "The camera (/dev/video0), or lavfi:SOURCE")
        case .toCommand: (.required("CMD"), "Pipe one item to a shell command, in place of DEST")
        case .discard: (.none, "Discard all that you have dropped, for good")
        case .move: (.none, "Delete each original once both machines hold it")
        case .tpm: (.none, "Bind the keys to this machine's TPM chip")
        case .pin: (.none, "The duress PIN, not the duress passphrase")
        case .check: (.none, "Prove a backup and its code, and change nothing")
        case .removed: (.none, "Removed items: a backup's, or those still kept here")
        case .keysOnly: (.none, "Leave out the items, which the partner also holds")
        case .newCode: (.none, "Use a new recovery code from now on")
        case .ownPassphrase: (.none, "Use a passphrase of your own, not a recovery code")
        case .wait: (.none, "Read every item first, as in a script")
        case .now: (.none, "Answer from what is read so far, as at a terminal")
        case .names: (.none, "Look only at names, and read no item")
        case .list: (.none, "Only show the groups, and ask nothing")
        case .each: (.none, "Show each group, and ask about it")
        case .into: (.required("FOLDER"), "The folder in the safe to put them in")
        case .again: (.none, "Also bring in what was trashed or removed")
        case .forget: (.none, "Erase the memory of imports; for date, a given date")
        case .flat: (.none, "Leave the folders out")
        case .action: (.required("ACTIONS"), "Only these, as in read,exported")
        case .date: (.required("WHEN"), "Only then, as in 2024 or 2024-06-01..")
        case .after: (.required("TRIES"), "After this many wrong secrets in a row (3)")
        case .reopen: (.none, "In a script: wait for the partner after a cut link")
        case .album: (.required("ALBUM"), "Only this album's items; for import, file them there")
        case .type: (.required("TYPE"), "picture, video, sound, document, text, or an ending")
        case .size: (.required("RANGE"), "Only these sizes, as in 10M.. or 1M..5M")
        case .by: (.required("PERSON"), "Only this person's: you, or your partner")
        case .taken: (.required("WHEN"), "Only those taken then: 2024, 2024-06.. or none")
        case .sort: (.required("ORDER"), "By name, size, added, modified or taken")
        case .empty: (.none, "Remove what is in the trash, for good")
        case .repair: (.none, "Mend damaged items from the partner's copy")
        }
    }
}
