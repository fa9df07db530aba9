import PairSafe

extension PromptActions {
    func similar(_ arguments: Arguments) async throws { throw PairSafeError.usage("This command is not built yet.") }
}
