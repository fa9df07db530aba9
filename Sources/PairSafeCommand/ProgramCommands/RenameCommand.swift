import PairSafe

/// `rename safe`, `rename partner` and `rename me`.
struct RenameCommand {
    let context: Context

    func run(_ command: Command) async throws {
        let names = context.invocation.names
        let (old, new) = (names[0], names[names.count - 1])
        try Home.checkName(new)
        let machine = try await context.unlock(for: command)
        defer { machine.close() }
        switch command {
        case .renameSafe:
            let safe = try machine.safe(named: old, with: context.invocation.partner)
            try await machine.rename(safe, to: new)
            context.report(
                "safe-renamed", "\(old) is now \(new) on this machine. \(safe.partner) can rename it on theirs.")
        case .renamePartner:
            try await machine.renamePartner(old, to: new)
            context.report("partner-renamed", "\(old) is now \(new) on this machine.")
        default:
            try await machine.renameOwner(to: new)
            let advice = machine.partners.isEmpty ? "" : " Those who know you already run \"pairsafe rename partner\"."
            context.report("you-renamed", "New partners will know you as \(new).\(advice)")
        }
    }
}
