import PairSafe

extension Context {
    func printCompletions() throws { throw PairSafeError.usage("This command is not built yet.") }
    func printManual() throws { throw PairSafeError.usage("This command is not built yet.") }
}
