import PairSafe

extension Context {
    func backUp() async throws { throw PairSafeError.usage("This command is not built yet.") }
    func restore() async throws { throw PairSafeError.usage("This command is not built yet.") }
    func printCards() async throws { throw PairSafeError.usage("This command is not built yet.") }
}
