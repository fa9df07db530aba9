import PairSafeCrypto

/// Handing out one small item, such as a password.
extension OpenSafe {
    /// The partner's yes to the next export of one item then covers reading it too, in a strict safe.
    package func askOnlyOnce() {
        guard readsAreSeen, session.context.conversation.session.features.contains(.oneQuestion) else { return }
        session.context.connection.send(.oneQuestion)
    }

    /// Asks the partner, and returns the content in guarded memory.
    package func exportWhole(_ item: Item) async throws -> (content: Secret, permit: ExportPermit) {
        try await run { session, call in
            var permit: ExportPermit?
            let content = try Secret(count: item.size) { output in
                var filled = 0
                try Exporting(session: session, call: call).export(item) {
                    permit = $0
                } write: { part, _ in
                    guard part.count <= item.size - filled else { throw EncodingFault() }
                    UnsafeMutableRawBufferPointer(start: output + filled, count: part.count).copyMemory(from: part)
                    filled += part.count
                }
            }
            guard let permit else { throw PairSafeError.cancelled }
            return (content, permit)
        }
    }
}
