import PairSafe

/// What `backup` asks and says, as a command of the program and at the prompt alike.
struct BackupDialogue {
    let frontEnd: any FrontEnd
    let options: Arguments
    /// Nil for standard output.
    let path: [UInt8]?

    private var isKeysOnly: Bool { options.has(.keysOnly) }

    func target(on machine: Machine) async throws -> BackupTarget {
        let target = try await machine.backupTarget(path: path, keysOnly: isKeysOnly)
        target.replacesRemovedItems = try await mayReplace(removed: target.itemsRemovedSince)
        return target
    }

    func tell(of report: BackupReport, madeAt target: BackupTarget) throws {
        var event = Self.event("backed-up", report)
        event.add("keys_only", isKeysOnly)
        let place = (report.otherPath ?? path).map(readable) ?? "standard output"
        if report.otherPath != nil {
            frontEnd.show(
                .notice("old-backup-kept", "The earlier backup was kept. This one is \(place).", tone: .warning))
        }
        if let earlier = report.earlierPath.map(readable) {
            event.add("earlier", earlier)
            let held =
                target.itemsRemovedSince > 0 ? "holds \(counted(target.itemsRemovedSince, "item"))" : "may hold items"
            let text = "The earlier backup \(held) removed since, and was kept as \(earlier)."
            frontEnd.show(.notice("old-backup-kept", text, tone: .warning))
        }
        let text = "Backed up \(Self.summary(of: report, isKeysOnly)) to \(place) (\(byteCount(report.bytes)))."
        frontEnd.show(Output(event, [text], tone: path == nil ? .news : .result))
        frontEnd.show(
            .hint("Keep it away from this machine. \"pairsafe backup --check FILE\" proves it and its secret."))
        if report.damaged > 0 {
            throw PairSafeError(
                .damaged, "damaged",
                "The backup was made, but \(counted(report.damaged, "item")) in it will not be restored. "
                    + "Open the safe, run \"verify --repair\", and back up again.")
        }
    }

    /// `gaps` is empty if nothing could be compared.
    static func description(of backup: CheckedBackup, gaps: [BackupGap], openedBy secret: String) -> [Output] {
        var event = Self.event("backup", backup.contents)
        event.add("keys_only", backup.isKeysOnly)
        event.add("owner", backup.owner)
        event.add("date", Int(backup.date))
        if !gaps.isEmpty { event.add("uncovered", gaps.reduce(0) { $0 + $1.items.count }) }
        let text =
            "The backup is whole, and \(secret) opens it. \(backup.owner) made it on \(localDate(backup.date)), of "
            + summary(of: backup.contents, backup.isKeysOnly) + "."
        return [Output(event, [text])]
            + backup.safes.map { safe in
                Output(
                    JSONEvent("safe", ["name": safe.name, "partner": safe.partner, "state": safe.state.rawValue]),
                    ["  \(safe.name), with \(safe.partner)"])
            }
    }

    static func requireUndamaged(_ backup: CheckedBackup) throws {
        if backup.contents.damaged > 0 {
            throw PairSafeError(
                .damaged, "damaged",
                "\(counted(backup.contents.damaged, "item")) had been damaged before the backup was made. "
                    + "A restore brings back the rest.")
        }
    }

    /// Whether an earlier backup that has so many removed items may go. A script is asked nothing.
    private func mayReplace(removed: Int) async throws -> Bool {
        guard removed > 0, !options.has(.yes), frontEnd.isInteractive else { return options.has(.yes) }
        let (verb, them) = removed == 1 ? ("has", "it") : ("have", "them")
        let text =
            "\(readable(path ?? [])) holds \(counted(removed, "item")) that \(verb) been removed since. Replace it, and lose \(them)?"
        let answer = await frontEnd.ask(Query(topic: "backup", text: text))
        if Task.isCancelled { throw PairSafeError.interrupted }
        return answer == .yes
    }

    private static func event(_ name: String, _ report: BackupReport) -> JSONEvent {
        JSONEvent(
            name,
            [
                "safes": report.safes, "partners": report.partners, "items": report.items, "damaged": report.damaged,
                "bytes": report.bytes,
            ])
    }

    private static func summary(of report: BackupReport, _ isKeysOnly: Bool) -> String {
        let safes = counted(report.safes, "safe")
        return isKeysOnly ? "the keys of \(safes)" : "\(safes) with \(counted(report.items, "item"))"
    }
}
