import PairSafeProtocol

/// How many items of a strict safe the partner may read in one opening unasked. Raising it takes both.
extension SafeSession {
    package func setReadLimit(_ count: Int, cancellation: Cancellation) throws {
        try perform(cancellation) { call in
            guard keys.isStrict else {
                throw PairSafeError(
                    .failed, "not-strict", "Only a strict safe can limit reads: here both machines have the key.")
            }
            guard let limit = UInt32(exactly: count) else {
                throw PairSafeError(.usage, "usage", "The limit on reads is a whole number from 0 to \(UInt32.max).")
            }
            if limit > state.withLock({ $0.consent.readLimit }) { try request(.raiseReadLimit(limit), during: call) }
            connection.send(.readLimit(limit))
            try adoptReadLimit(limit)
        }
    }

    func receiveReadLimit(_ limit: UInt32) throws {
        let consent = state.withLock { $0.consent }
        guard keys.isStrict, limit < consent.readLimit || limit == consent.grantedReadLimit else { return }
        try adoptReadLimit(limit)
        person.notice("policy", "\(partner) set the limit on reads to \(limit).")
    }

    private func adoptReadLimit(_ limit: UInt32) throws {
        state.withLock { state in
            if limit <= state.consent.readLimit { state.consent.voidGrantedReads() }
            (state.consent.readLimit, state.consent.grantedReadLimit) = (limit, nil)
        }
        try storePolicy()
    }
}
