import PairSafe

extension Context {
    func changeGuard(_ command: Command) async throws { throw PairSafeError.usage("This command is not built yet.") }
}
