import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// `get`: one item on standard output, and everything else on standard error.
struct GetCommand {
    let context: Context

    func run() async throws {
        let (invocation, machine) = (context.invocation, try await context.unlock(for: .get))
        let safe: OpenSafe
        do {
            defer { machine.close() }
            safe = try await machine.open(
                invocation.names[0], with: invocation.partner, idleLimit: nil, via: invocation.rendezvous,
                person: context.person)
        }
        var failure: (any Error)?
        do { try await print(context.arguments.operands[1], from: safe) } catch { failure = error }
        safe.lock()
        _ = await safe.waitUntilLocked()
        if let failure { throw failure }
    }

    private func print(_ word: Word, from safe: OpenSafe) async throws {
        _ = try await Freshness.items(unlessNamed: [word]).run(in: safe, on: context.frontEnd) {
            let item = try ItemTree.onlyItem(named: word, in: safe, for: context.frontEnd)
            safe.askOnlyOnce()
            if BorrowedStream.output.isTerminal {
                try await show(item, from: safe)
            } else {
                try await safe.export(item) { _ in
                } write: { part, _ in
                    try Self.write(part)
                }
            }
            return true
        }
    }

    /// An item must not be able to give orders to the terminal.
    private func show(_ item: Item, from safe: OpenSafe) async throws {
        let refusal = PairSafeError(
            .failed, "not-text",
            "\(readable(item.name)) is not a short, plain text. Send it to a file or a pipe, with > or |.")
        guard item.size <= NoteText.mostBytes else { throw refusal }
        try await safe.exportWhole(item).content.withBytes { bytes in
            let lines = String(validating: bytes, as: UTF8.self)?.split { $0 == "\n" || $0 == "\r\n" || $0 == "\t" }
            guard lines?.allSatisfy({ escapingHiddenCharacters(String($0)) == $0 }) == true else { throw refusal }
            try Self.write(bytes)
        }
    }

    private static func write(_ bytes: UnsafeRawBufferPointer) throws {
        do {
            try BorrowedStream.output.write(bytes)
        } catch {
            throw PairSafeError(.failed, "output-failed", "The item could not be written whole: \(error).")
        }
    }
}
