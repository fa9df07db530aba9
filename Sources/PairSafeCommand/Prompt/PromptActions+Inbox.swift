import PairSafe

extension PromptActions {
    func inbox(_ arguments: Arguments) async throws -> Bool {
        throw PairSafeError.usage("This command is not built yet.")
    }
}
