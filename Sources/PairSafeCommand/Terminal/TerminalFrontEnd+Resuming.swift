import PairSafe

extension TerminalFrontEnd {
    /// Lends the screen again and again until `body` returns true, so that questions can be asked in between.
    func takeOverUntilFinished(_ body: @escaping @Sendable (RawScreen) -> Bool) async {
        while true {
            let isFinished = Reply<Bool>()
            await takeOver { isFinished.give(body($0)) }
            if await isFinished.value() != false { return }
        }
    }
}
