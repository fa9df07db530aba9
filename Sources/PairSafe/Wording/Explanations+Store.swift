import PairSafeStore

extension PairSafeError {
    init(_ error: StoreError) {
        switch error {
        case .notSetUp:
            self.init(.failed, "not-set-up", "This machine is not set up. Run \"pairsafe pair\" or \"pairsafe init\".")
        case .alreadySetUp:
            self.init(.failed, "already-set-up", "This machine is already set up. Nothing was changed.")
        case .busy(let holder):
            let command = holder.isEmpty ? "Another pairsafe command" : "\"pairsafe \(holder)\""
            self.init(.failed, "home-busy", "\(command) is using this machine's files. End it, or wait for it.")
        case .readOnly:
            self.init(.usage, "read-only", "This machine was unlocked for reading only.")
        case .wrongPassphrase:
            self.init(.wrongPassphrase, .wrongPassphrase, "Wrong passphrase. Nothing was changed.")
        case .guarded(let fault):
            self.init(fault)
        case .damaged(.item):
            self.init(
                .damaged, "damaged",
                "The stored item is damaged or missing. \"verify --repair\" fetches the partner's copy.")
        case .damaged(let file):
            self.init(
                .damaged, "damaged",
                "This machine's \(file) file is damaged or missing. Nothing was changed. "
                    + "Put back a copy of that file, or run \"pairsafe restore FILE\" with a backup.")
        case .newerVersion(let file):
            self.init(
                .damaged, "newer-version", "The \(file) file was made by a newer pairsafe. Update pairsafe to read it.")
        case .noRoom(let missing):
            self.init(
                .failed, .diskFull,
                "The disk needs \(byteCount(missing)) more room; 64 MiB are always kept free. Nothing was lost.")
        case .sourceChanged:
            self.init(.failed, "changed", "The file changed while it was being read.")
        case .limit(let limit):
            let text =
                switch limit {
                case .safes: "1,000 safes on a machine"
                case .partners: "16 partners on a machine"
                case .items: "1,000,000 items in a safe, and 4,000,000 with those removed"
                case .itemBytes: "1 TiB an item"
                case .rekeys: "1,000 rekeys of a safe"
                }
            self.init(.failed, .limit, "The limit is \(text).")
        }
    }
}

extension PairSafeError {
    init(_ error: BackupError) {
        switch error {
        case .notBackup:
            self.init(.damaged, "not-a-backup", "That is not a pairsafe backup. Nothing was changed.")
        case .newerVersion:
            self.init(.damaged, "newer-version", "The backup was made by a newer pairsafe. Update pairsafe to read it.")
        case .wrongSecret:
            self.init(
                .wrongPassphrase, .wrongSecret,
                "This backup was made under another recovery code or passphrase. Nothing was changed.")
        case .damaged(let offset):
            self.init(
                .damaged, .damagedBackup,
                "The backup is cut short or altered, from byte \(offset) on. Use another copy if you have one.")
        }
    }
}
