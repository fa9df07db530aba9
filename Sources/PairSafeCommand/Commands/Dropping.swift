import PairSafe

extension Context {
    func drop() async throws -> ExitStatus { throw PairSafeError.usage("This command is not built yet.") }
}
