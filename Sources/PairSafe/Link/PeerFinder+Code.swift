import PairSafeProtocol

extension PeerFinder {
    /// Looks until someone has had their one guess at `code`. Nil if it was wrong.
    func prove(_ code: MoveCode) throws -> Conversation? {
        let deadline = call.deadline
        while true {
            let conversation = try next(until: deadline).conversation
            var exchange = try CodeExchange(session: conversation.session, code: code)
            do {
                try conversation.run(&exchange, until: call.scheduler.now + Timing.handshake)
                return conversation
            } catch {
                conversation.connection.close()
                try call.cancellation.check()
                if exchange.isSpent { return nil }
            }
        }
    }
}
