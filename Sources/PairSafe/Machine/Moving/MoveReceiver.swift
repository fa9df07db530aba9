import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// The new machine's side of a move. It merges and never deletes, so running it again is always safe.
struct MoveReceiver: MachineOperation {
    let machine: MachineCore
    let call: CallContext

    func run(as name: String?) throws -> MoveReport {
        if let name {
            try checkPersonOrSafeName(name)
            try store.update { $0.name = name }
        }
        return try run(takingName: name == nil)
    }

    /// With `takingName`, a machine that has no partner yet goes by the name of the old one.
    func run(takingName: Bool = false) throws -> MoveReport {
        try machine.occupied {
            let conversation = try findOldMachine()
            return try conversation.guarded {
                let owner = try machine.introduce(in: conversation).introduction.name
                guard case .moveOffer(let offer) = try conversation.receive() else { throw ProtocolError.outOfTurn }
                try check(offer)
                if takingName, store.state.partners.isEmpty { try store.update { $0.name = owner } }
                conversation.connection.send(.verdict(true))
                let partners = try receivePartners(in: conversation)
                let meter = ProgressMeter(call)
                for safe in offer.safes { try receive(safe, partners: partners, in: conversation, meter: meter) }
                if (try? conversation.expect(.ready)) == nil {
                    call.person.notice(
                        .notErased,
                        "Everything is here, but the old machine did not say that it erased its copy. "
                            + "If it still lists safes, run the move again.")
                }
                conversation.connection.close()
                return MoveReport(safes: offer.safes.count, partners: offer.partners.count)
            }
        }
    }

    private func findOldMachine() throws -> Conversation {
        let search = PeerFinder(for: .receiveMove, call: call, in: machine.environment)
        defer { search.stop() }
        for _ in 0..<Timing.attempts {
            let code = MoveCode.random()
            call.person.notify(.code(code.digits))
            if let conversation = try search.prove(code) { return conversation }
            call.person.notice(.wrongCode, "A wrong code was tried, so that code is spent.")
        }
        throw PairSafeError(.refused, "wrong-code", "Stopped after \(Timing.attempts) wrong codes. Nothing was moved.")
    }

    private func check(_ offer: MoveOffer) throws {
        let (state, identity) = (store.state, try machine.identityKey().publicKey)
        let (safes, partners) = (offer.safes.map { ($0.id, $0.side) }, Array(offer.partners.joined()))
        if state.wouldHoldBothHalves(of: safes, partners: partners, own: identity) { throw PairSafeError.otherHalf }
        guard state.safes.count + offer.safes.count(where: { state.safe($0.id) == nil }) <= Limits.safes else {
            throw StoreError.limit(.safes)
        }
    }

    private func receivePartners(in conversation: Conversation) throws -> [PartnerID: PartnerID] {
        guard case .movePartners(let records) = try conversation.receive() else { throw ProtocolError.outOfTurn }
        let parsed = try? ByteReader.parse(records[...]) { reader in
            (
                try reader.list(atMost: Limits.partners) {
                    try KnownPartner(
                        from: &$0, key: conversation.session.carryKey,
                        layout: RecordLayout(over: conversation.session.protection))
                },
                try reader.list(atMost: Limits.tombstones, Tombstone.init),
                try CarriedRecovery(from: &reader, key: conversation.session.carryKey),
                reader.isAtEnd ? nil : try PINHashes(from: &reader)
            )
        }
        guard let (partners, tombstones, recovery, pins) = parsed else { throw ProtocolError.malformed }
        if let pins { try adopt(pins) }
        try store.adopt(recovery.key, backups: recovery.backups)
        let ours = try store.update { $0.adopt(partners: partners, tombstones: tombstones) }
        conversation.connection.send(.stored)
        return ours
    }

    private func adopt(_ pins: PINHashes) throws {
        if try machine.keySlot().adopt(pins) {
            call.person.notice(.pinMoved, "This machine now asks for the old machine's PIN.")
        } else {
            call.person.notice(.pinKept, "This machine keeps its own PIN; no PIN of the old machine's works here.")
        }
    }

    private func receiveLog(into items: ItemStore, in conversation: Conversation) throws {
        try items.cutUnfinishedLogBlock()
        while true {
            guard case .moveLog(let bytes) = try conversation.receive() else { throw ProtocolError.outOfTurn }
            if bytes.isEmpty { return try items.flushLog() }
            try items.appendToLog(sealed: bytes)
        }
    }

    private func receiveImports(into items: ItemStore, in conversation: Conversation) throws {
        guard conversation.session.features.contains(.importMemory) else { return }
        var imports = try ArrivingImports(into: items)
        while true {
            guard case .moveLog(let parcel) = try conversation.receive() else { throw ProtocolError.outOfTurn }
            if parcel.isEmpty { return try imports.finish() }
            guard ImportsFile.isParcel(parcel) else { throw ProtocolError.malformed }
            try imports.take(parcel)
        }
    }

    private func receive(
        _ offered: MoveOffer.Safe, partners: [PartnerID: PartnerID], in conversation: Conversation, meter: ProgressMeter
    ) throws {
        guard case .moveSafe(let record, let halves) = try conversation.receive() else { throw ProtocolError.outOfTurn }
        let layout = RecordLayout(over: conversation.session.protection)
        guard var safe = try? ByteReader.parse(record[...], { try KnownSafe(from: &$0, layout: layout) }),
            let partner = partners[safe.partner],
            MoveOffer.Safe(id: safe.id, side: safe.side) == offered, !halves.isEmpty, halves.count == safe.epochs.count
        else { throw ProtocolError.malformed }
        safe.partner = partner
        for (epoch, wrapped) in zip(safe.epochs, halves) {
            let header = conversation.session.moveHeader(safe: safe.id, epoch: epoch)
            guard let half: Half = try? conversation.session.carryKey.unwrap(wrapped, header: header),
                half.publicKeys(of: safe.id) == epoch.own
            else { throw ProtocolError.wrongHalf }
            try store.adopt(half, of: safe, epoch: epoch, shareKey: machine.shareKey())
        }
        try store.update { $0.adopt(safe) }

        store.finishAcceptingDrop(in: safe.id)
        let items = try store.items(of: safe.id)
        try receiveLog(into: items, in: conversation)
        try receiveImports(into: items, in: conversation)
        var damaged = try fetchAll(into: items, of: safe, in: conversation, meter: meter)
        guard case .verdict(let hasDrops) = try conversation.receive() else { throw ProtocolError.outOfTurn }
        if hasDrops {
            damaged += try fetchAll(into: store.inbox(of: safe.id).drops, of: safe, in: conversation, meter: meter)
        }
        try store.update { $0.finishArrival(of: safe) }
        conversation.connection.send(.stored)

        let person = call.person
        person.notice(.safeMoved, "\(safe.name) has arrived.")
        if damaged > 0 {
            let count = counted(damaged, "item")
            person.notice(
                .damaged, "\(count) of \(safe.name) came damaged. Open the safe and run \"verify --repair\".")
        }
    }

    /// Returns how many came damaged.
    private func fetchAll(
        into items: ItemStore, of safe: KnownSafe, in conversation: Conversation, meter: ProgressMeter
    ) throws -> Int {
        // What an earlier move left here may have rotted, and the old machine's copy is about to be erased.
        for id in items.look({ $0.ids(.held) + $0.recordIDs(.held) }) {
            let isWhole = try survivesReading {
                try items.checkChecksum(of: id) { _ in try call.cancellation.check() }
            }
            if !isWhole { items.treatAsMissing(id) }
        }
        let replicator = Replicator(items: items, conversation: conversation, mode: .receivingMove, meter: meter)
        try replicator.runToEnd(in: conversation)
        if let failure = replicator.fetcher.failureSummary(in: safe.name) {
            let advice = " On the old machine: cancel the move, repair or remove that item, and move again."
            throw PairSafeError(failure.kind, failure.code, failure.message + (failure.kind == .damaged ? advice : ""))
        }
        return replicator.fetcher.damagedKept
    }
}
