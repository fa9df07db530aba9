import PairSafeProtocol

extension Meeting {
    /// Why these two agendas open nothing, if they do not.
    var refusal: PairSafeError? {
        switch plan {
        case .trade, .open, .choose, .create:
            return nil
        case .disagreement:
            return PairSafeError(
                .refused, .disagreement,
                "You ran \"\(command(own.purpose))\" and \(partner.name) ran \"\(command(theirs.purpose))\". "
                    + "Nothing was changed. Run the same command on both machines.")
        case .unshared(let id) where own.destroyed.contains(id):
            return PairSafeError(
                .refused, "closed", "\(partner.name) asked for a safe whose half you destroyed, and has been told.")
        case .unshared(let id) where theirs.destroyed.contains(id):
            return .closed(store.state.safe(id)?.name ?? "The safe", by: partner.name)
        case .unshared(let id):
            guard let safe = store.state.safe(id), safe.partner == partner.id else {
                return PairSafeError(
                    .refused, "unshared", "\(partner.name) asked for a safe that this machine has no half of.")
            }
            let advice =
                safe.standing == .pending
                ? "Both run \"pairsafe create\" again." : "Check that it is the right machine."
            return PairSafeError(
                .refused, "unshared",
                "\(partner.name)'s machine has no half of \(safe.name). Nothing was changed. \(advice)")
        case .nothingShared where theirs.isLeaving:
            return PairSafeError(.refused, "unpaired", "\(partner.name) has unpaired.")
        case .nothingShared:
            return PairSafeError(
                .failed, "no-safe", "You and \(partner.name) share no safe. Both run \"pairsafe create NAME\".")
        }
    }

    /// Throws if what we came to open has turned out to be closed.
    func refuseIfClosed() throws {
        guard case .open(let wanted) = own.purpose else { return }
        let closed = newlyClosed.first { $0.id == wanted || (wanted == nil && own.safesShared(with: theirs).isEmpty) }
        if let closed { throw PairSafeError.closed(closed.name, by: partner.name) }
    }

    private func command(_ purpose: Agenda.Purpose) -> String {
        switch purpose {
        case .sync: "sync"
        case .open(nil): "open"
        case .open(let id?):
            "open " + (store.state.safes(with: partner.id).first { $0.id == id }?.name ?? "(a safe unknown here)")
        case .create(let name, let rules, _):
            "create" + (rules.kind == .strict ? " --strict" : "") + (rules.allowsExport ? "" : " --no-export")
                + (rules.alwaysComparesWords ? " --always-words" : "") + (rules.isNearby ? " --nearby" : "")
                + " " + name
        }
    }
}
