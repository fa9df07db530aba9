import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// The old machine's side of a move. It erases nothing until the new one has acknowledged everything.
struct MoveSender: MachineOperation {
    let machine: MachineCore
    let call: CallContext
    /// Otherwise a move with less protection than before only warns, since a script expects no question.
    var asksIfWeaker: Bool = false

    func run() throws -> MoveReport {
        try machine.occupied(evenWhileMoving: true) {
            for safe in store.state.safes { try checkHalf(of: safe) }
            let conversation = try findNewMachine()
            return try conversation.guarded {
                let state = store.state
                try tellOfImportsLeftBehind(in: conversation.session)
                try checkProtection(of: conversation.session)
                try offer(state, to: machine.introduce(in: conversation).introduction.identity, in: conversation)
                try sendPartners(of: state, in: conversation)
                let meter = ProgressMeter(call)
                for safe in state.safes { try send(safe, in: conversation, meter: meter) }
                try machine.keySlot().erase(holding: store.requireLock())
                machine.forgetKeys()
                conversation.connection.send(.ready)
                conversation.connection.close()
                return MoveReport(safes: state.safes.count, partners: state.partners.count)
            }
        }
    }

    static func cancel(on machine: MachineCore) throws -> Bool {
        try machine.occupied(evenWhileMoving: true) {
            guard machine.store.state.movingTo != nil else { return false }
            try machine.store.update { state in
                state.movingTo = nil
                // The other machine may keep a copy of any half.
                for index in state.safes.indices { state.safes[index].advisesRekey = true }
            }
            return true
        }
    }

    private func checkHalf(of safe: KnownSafe) throws {
        do {
            _ = try machine.halves(of: safe)
        } catch StoreError.damaged {
            throw PairSafeError(
                .damaged, "damaged",
                "This machine's half of \(safe.name) is damaged or missing. Nothing was moved. "
                    + "Put back a copy of it, or destroy that safe first.")
        }
    }

    private func checkProtection(of session: Session) throws {
        for safe in store.state.safes where session.protection == .classical {
            guard try store.hasNewerDrops(in: safe, halves: machine.halves(of: safe)) else { continue }
            throw PairSafeError(
                .refused, "older-receiver",
                "The new machine has an older pairsafe, which could not open your drops for \(safe.name). Nothing was "
                    + "moved. Update it there, or accept or discard the drops first.")
        }
        guard store.state.partners.contains(where: { $0.protection > session.protection }) else { return }
        let consequence =
            session.protection == .classical
            ? "The new machine has an older pairsafe, which also forgets the nearby rule. Update it before you meet, or run \"pairsafe pair --reattach\" with each partner."
            : "One of these two machines lacks ML-KEM, so a recording of this move is not safe from a quantum computer."
        call.person.notice(.weakerMove, "This move has less protection than your meetings had. \(consequence)")
        guard try !asksIfWeaker || call.ask(Question(.downgrade, "Move all the same?")) == .yes else {
            throw PairSafeError(.refused, .downgrade, "Nothing was moved.")
        }
    }

    private func tellOfImportsLeftBehind(in session: Session) throws {
        guard !session.features.contains(.importMemory) else { return }
        for safe in store.state.safes where try store.hasImported(into: safe.id) {
            call.person.notice(
                .notMoved,
                "The new machine has an older pairsafe, so the memory of imports into \(safe.name) stays behind, and is "
                    + "erased with the rest. A later \"import\" there may bring back what you removed.")
        }
    }

    private func sendImports(of items: ItemStore, in conversation: Conversation) throws {
        guard conversation.session.features.contains(.importMemory) else { return }
        try ImportsFile(of: items).forEachParcel { parcel in
            _ = try conversation.connection.roomForBulk()
            conversation.connection.send(.moveLog(parcel))
        }
        conversation.connection.send(.moveLog([]))
    }

    private func findNewMachine() throws -> Conversation {
        let search = PeerFinder(for: .sendMove, call: call, in: machine.environment)
        defer { search.stop() }
        for attempt in 0..<Timing.attempts {
            guard let code = try askForCode() else {
                throw attempt > 0
                    ? ProtocolError.wrongCode
                    : PairSafeError(.refused, .noCode, "No code was given. Nothing was moved.")
            }
            if let conversation = try search.prove(code) { return conversation }
            call.person.notice(.wrongCode, "That code did not match. The new machine now shows another.")
        }
        throw ProtocolError.wrongCode
    }

    /// A malformed code costs no attempt.
    private func askForCode() throws -> MoveCode? {
        while case .text(let text) = try call.ask(Question(.code, "Code shown on the new machine:", form: .text)) {
            if let code = MoveCode(typed: text) { return code }
            call.person.notice(.malformedCode, "The code has six digits.")
        }
        return nil
    }

    private func offer(_ state: MachineState, to receiver: PublicKey, in conversation: Conversation) throws {
        guard state.movingTo == nil || state.movingTo == receiver else {
            throw PairSafeError(
                .refused, "other-receiver",
                "A move to another machine is under way. Finish it there, or run \"pairsafe move send --cancel\" first."
            )
        }
        let offer = MoveOffer(
            safes: state.safes.map { MoveOffer.Safe(id: $0.id, side: $0.side) },
            partners: state.partners.map { $0.links.map(\.identity) })
        guard !offer.partners.joined().contains(receiver) else { throw PairSafeError.otherHalf }
        conversation.connection.send(.moveOffer(offer))
        try conversation.expect(.verdict(true))
        try store.update { $0.movingTo = receiver }
    }

    private func sendPartners(of state: MachineState, in conversation: Conversation) throws {
        let pins = try machine.keySlot().note().pins
        let recovery = CarriedRecovery(key: try machine.recoveryKey(), backups: state.recovery.backups)
        let records = ByteWriter.build { writer in
            writer.list(state.partners) {
                $1.write(
                    to: &$0, key: conversation.session.carryKey,
                    layout: RecordLayout(over: conversation.session.protection))
            }
            writer.list(state.tombstones) { $1.write(to: &$0) }
            recovery.write(to: &writer, key: conversation.session.carryKey)
            pins?.write(to: &writer)
        }
        conversation.connection.send(.movePartners(records: records))
        try conversation.expect(.stored)
    }

    private func send(_ safe: KnownSafe, in conversation: Conversation, meter: ProgressMeter) throws {
        let (session, halves) = (conversation.session, try machine.halves(of: safe))
        var record = safe
        record.epochs = halves.map(\.epoch)
        let wrapped = halves.map { session.carryKey.wrap($1, header: session.moveHeader(safe: safe.id, epoch: $0)) }
        let inbox = store.hasInbox(in: safe.id) ? try store.inbox(of: safe.id) : nil
        var items = try store.items(of: safe.id)
        if try WithheldItems(of: items).reinstate() { items = try store.items(of: safe.id) }
        let written = ByteWriter.build { record.write(to: &$0, layout: RecordLayout(over: session.protection)) }
        conversation.connection.send(.moveSafe(record: written, halves: wrapped))
        try items.readSealedLog(pieceSize: conversation.connection.roomForBulk) {
            conversation.connection.send(.moveLog($0))
        }
        conversation.connection.send(.moveLog([]))
        try sendImports(of: items, in: conversation)
        func send(_ set: ItemStore) throws {
            try Replicator(items: set, conversation: conversation, mode: .sendingMove, meter: meter).runToEnd(
                in: conversation)
        }
        try send(items)
        conversation.connection.send(.verdict(inbox != nil))
        if let inbox { try send(inbox.drops) }
        try conversation.expect(.stored)
        call.person.notice(.safeMoved, "The new machine has \(safe.name).")
    }
}
