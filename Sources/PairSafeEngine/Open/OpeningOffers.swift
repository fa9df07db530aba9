import PairSafe
import PairSafeWire

/// What is said and asked at the start of an opening, as at the terminal.
struct OpeningOffers {
    let tidying: Tidying
    private var safe: OpenSafe { tidying.safe }
    private var person: WindowPerson { tidying.person }

    func make() async throws {
        if safe.isRekeyAdvised { person.remark(safe.rekeyAdvice.joined(separator: " ")) }
        if let (state, _) = try? await safe.takeBackupReminder() {
            let problem =
                state == nil
                ? tr("You have no backup. If this machine or your passphrase is lost, so is the safe.")
                : tr("Your backup is out of date.")
            person.remark(problem + " " + tr("Choose “Back Up” after you next unlock."))
        }
        // Putting one question off must not cost the next.
        for offer in [offerUnseenRemovals, offerToEmptyTrash] {
            do { try await offer() } catch let error as PairSafeError where error.kind == .cancelled {}
        }
        if let report = try await safe.offerRecoveredItems(), report.added > 0 {
            person.remark(trCount("Brought back %s item.", "Brought back %s items.", report.added))
        }
    }

    private func offerToEmptyTrash() async throws {
        guard try safe.trashedItems().contains(where: \.isDue) else { return }
        try await safe.catchUp()
        try await tidying.remove(
            try safe.trashedItems().filter(\.isDue),
            because: tr("The trash has held them for %s days or more.", "\(TrashedItem.daysKept)"))
    }

    private func offerUnseenRemovals() async throws {
        guard case let items = try await safe.unseenRemovals(), !items.isEmpty else { return }
        let names = listed(items.prefix(5).map { shown($0.name) }, of: items.count)
        let form = Form(
            tr("Removed While You Were Apart"),
            tr("This machine still has %s. Bringing them back takes your partner’s yes.", names),
            icon: "dialog-question-symbolic", style: .guarded,
            buttons: [
                .init(.cancel, tr("Not Now")), .init(.destructive, tr("Delete for Good")),
                .init(.suggested, tr("Bring Back")),
            ])
        guard try await tidying.desk.ask(form).button == 2 else {
            try await safe.confirmRemoval(of: items)
            return
        }
        person.remark(trCount("Brought back %s item.", "Brought back %s items.", try await safe.bringBack(items).added))
    }
}
