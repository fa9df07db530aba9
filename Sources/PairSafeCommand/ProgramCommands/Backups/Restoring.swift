import PairSafe

extension Context {
    /// The backup is proved before a passphrase is asked for, so a bad one leaves no machine half set up.
    func restore() async throws {
        let backup = try await openAndCheckBackup(spoolingIn: homePath())
        let offersRemoved = arguments.has(.removed)
        if offersRemoved && backup.isKeysOnly {
            throw PairSafeError.usage("--removed needs the items of a full backup, not keys only. Nothing was changed.")
        }
        frontEnd.show(
            .hint(
                "The backup\(backup.isKeysOnly ? "'s keys are" : " is") whole. \(backup.owner) made it on \(localDate(backup.date))."
            ))
        if let folder = try await Home(path: homePath()).setAsideIfKeyIsLost() {
            let text =
                "This machine's key file was damaged or missing. Its old files now lie in \(readable(try homePath()))/\(folder); delete that once your safes open again."
            frontEnd.show(.notice("set-aside", text, tone: .warning))
        }
        let machine = try await unlockOrSetUp(for: .restore, suggesting: backup.owner)
        defer { machine.close() }
        let report = try await machine.restore(backup, offeringRemoved: offersRemoved, person: person)

        let event = JSONEvent(
            "restored",
            ["safes": report.safes, "partners": report.partners, "items": report.items, "removed": report.removed])
        let counts = [(report.safes, "safe"), (report.partners, "partner"), (report.items, "item")].filter { $0.0 > 0 }
        let text = "Restored \(counts.map(counted).joined(separator: ", "))."
        frontEnd.show(Output(event, [counts.isEmpty ? "Nothing had to be restored." : text]))
        if report.partners > 0 { frontEnd.show(Self.nextSteps(after: backup)) }
        if offersRemoved {
            frontEnd.show(.hint("At the next opening you are both asked about the items that have been removed."))
        } else if report.removed > 0 {
            let text =
                "\(counted(report.removed, "item")) in the backup stayed removed. Add --removed to offer such items again."
            frontEnd.show(.notice("stays-removed", text))
        }
    }

    private static func nextSteps(after backup: CheckedBackup) -> [Output] {
        let items = backup.isKeysOnly ? "the items" : "any newer items"
        return [
            .hint("Next: both run \"pairsafe open\" and compare three words. Then \(items) come from your partner."),
            .notice(
                "may-need-reattach",
                "If either of you has changed machines since this backup, both run \"pairsafe pair --reattach\" first. "
                    + "A safe that has been rekeyed since needs a newer backup."),
        ]
    }
}
