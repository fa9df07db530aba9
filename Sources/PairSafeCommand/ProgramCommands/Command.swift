/// The commands of the program.
enum Command: String, CommandTable {
    case pair, create, open, get, list, sync, drop, remove, verify
    case renameSafe = "rename safe"
    case renamePartner = "rename partner"
    case renameMe = "rename me"
    case destroy, unpair
    case moveReceive = "move receive"
    case moveSend = "move send"
    case backup, restore, cards, passphrase
    case pinSet = "pin set"
    case pinClear = "pin clear"
    case duressSet = "duress set"
    case duressClear = "duress clear"
    case decoySet = "decoy set"
    case decoyClear = "decoy clear"
    case intruderOn = "intruder on"
    case intruderOff = "intruder off"
    case intruderShow = "intruder show"
    case intruderClear = "intruder clear"
    case tpmAdd = "tpm add"
    case tpmRemove = "tpm remove"
    case setUp = "init"
    case doctor, completions, manual, help

    static let prefix: String = "pairsafe "

    /// The commands of two words that start with this one.
    static func group(_ word: String) -> [Command] { allCases.filter { $0.rawValue.hasPrefix(word + " ") } }

    var usage: Usage {
        switch self {
        case .pair:
            Usage(
                "Together: compare three words and remember each other", options: [.name, .reattach], example: "pair")
        case .create:
            Usage(
                "Together: make a safe and open it", operands: "SAFE", count: 1...1,
                options: [.with, .strict, .noExport, .alwaysWords, .nearby, .idle, .reopen, .allow, .graphics],
                example: "create holiday")
        case .open:
            Usage(
                "Together: open a safe and give its prompt", operands: "[SAFE]", count: 0...1,
                options: [.with, .idle, .reopen, .allow, .graphics], example: "open holiday")
        case .get:
            Usage(
                "Together: print one item, if your partner agrees", operands: "SAFE ITEM", count: 2...2,
                options: [.with, .allow], example: "get keys root.pem")
        case .renameSafe:
            Usage(
                "Rename a safe on this machine", operands: "SAFE NEW", count: 2...2, options: [.with],
                example: "rename safe holiday trips")
        case .renamePartner:
            Usage(
                "Rename a partner on this machine", operands: "PARTNER NEW", count: 2...2,
                example: "rename partner ben Benjamin")
        case .renameMe:
            Usage("Change the name that you give to partners", operands: "NEW", count: 1...1, example: "rename me Anna")
        case .list:
            Usage(
                "Show partners and safes, or the IDs of one safe's items", operands: "[SAFE]", count: 0...1,
                options: [.with], example: "list holiday")
        case .sync:
            Usage(
                "Together: even out closed safes without opening them", options: [.with, .watch],
                example: "sync --watch")
        case .drop:
            Usage(
                "Seal files into a closed safe's inbox", operands: "SAFE [PATH...]", count: 1...Int.max,
                options: [.with, .name, .discard], example: "drop holiday ~/ticket.pdf")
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
        case .backup:
            Usage(
                "Write your halves and items to one encrypted file", operands: "FILE", count: 1...1,
                options: [.keysOnly, .newCode, .ownPassphrase, .check, .yes], example: "backup /media/stick/ana.backup")
        case .restore:
            Usage(
                "Take in a backup; nothing here is deleted", operands: "FILE", count: 1...1,
                options: [.name, .keysOnly, .removed], example: "restore /media/stick/ana.backup")
        case .cards:
            Usage(
                "Split the recovery code into N cards, of which K suffice", operands: "[K N]", count: 0...2,
                example: "cards 2 3")
        case .pinSet:
            Usage("Ask for a PIN before safes are shown or removed", example: "pin set")
        case .pinClear:
            Usage("Stop asking for a PIN", example: "pin clear")
        case .duressSet:
            Usage("Set a secret that silently destroys every half", options: [.pin], example: "duress set --pin")
        case .duressClear:
            Usage("Remove the duress passphrase, or the duress PIN", options: [.pin], example: "duress clear")
        case .decoySet:
            Usage("Set a second passphrase, for a harmless set of safes", example: "decoy set")
        case .decoyClear:
            Usage("Remove the decoy and its safes", options: [.yes], example: "decoy clear")
        case .intruderOn:
            Usage(
                "Take a photo after wrong secrets", options: [.after, .input, .yes], example: "intruder on --after 5")
        case .intruderOff:
            Usage("Stop taking such photos", example: "intruder off")
        case .intruderShow:
            Usage(
                "List the photos, or write them to a folder", operands: "[DIR]", count: 0...1,
                example: "intruder show ~/Seen")
        case .intruderClear:
            Usage("Erase the photos", options: [.yes], example: "intruder clear")
        case .tpmAdd:
            Usage("Bind this machine's keys to its TPM chip", example: "tpm add")
        case .tpmRemove:
            Usage("Free this machine's keys from its TPM chip", example: "tpm remove")
        case .passphrase:
            Usage("Change this machine's passphrase", example: "passphrase")
        case .setUp:
            Usage("Set this machine up (pair does so when needed)", options: [.name, .tpm], example: "init --name ana")
        case .doctor:
            Usage("Check this machine, and say why the other is not found", example: "doctor --timeout 20")
        case .completions:
            Usage("Print completions for a shell", operands: "bash|zsh|fish", count: 1...1, example: "completions bash")
        case .manual:
            Usage("Print the manual page, for man", example: "manual")
        case .help:
            Usage("Explain a command", operands: "[COMMAND]", count: 0...2, example: "help create")
        }
    }
}
