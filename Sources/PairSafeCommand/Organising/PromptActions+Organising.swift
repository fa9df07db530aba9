import PairSafe

extension PromptActions {
    func organise(_ command: PromptCommand, _ arguments: Arguments) async throws {
        throw PairSafeError.usage("This command is not built yet.")
    }
}
