import PairSafe

extension PromptActions {
    func search(_ arguments: Arguments) async throws { throw PairSafeError.usage("This command is not built yet.") }
    func similar(_ arguments: Arguments) async throws { throw PairSafeError.usage("This command is not built yet.") }
}
