import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Our requests for the partner's parts, each with its answer once that has come.
struct PartQuestions {
    var lastNumber: UInt32 = 0
    var answers: [UInt32: [[UInt8]?]?] = [:]
}

/// Getting item keys in a strict safe. In a standard safe each of these returns at once.
extension SafeSession {
    /// Makes sure that keys for some of the next `count` new items are here.
    func prepareAdding(_ count: Int, during call: CallContext) throws {
        // A rekey while we wait makes the keys that come useless, hence the loop.
        while keys.isStrict, case let epoch = keys.epoch, try keys.withRing({ $0.unusedCount(in: epoch) }) == 0 {
            try fetchNewKeys(max(count, 1), epoch: epoch, during: call)
        }
    }

    private func fetchNewKeys(_ count: Int, epoch: UInt32, during call: CallContext) throws {
        let counters = try keys.withRing { $0.takeCounters(min(count, PartRequest.mostParts)) }
        let ids = counters.map { conversation.session.newItemID(by: conversation.session.role, counter: $0) }
        // Reserving comes before looking, and the listener notes before it looks, so one of the two sees a clash.
        try keys.withRing { $0.reserve(ids) }
        guard contents.items.look({ index in ids.allSatisfy { index.standing(of: $0) == nil } }) else {
            lock(because: .connectionLost)
            throw ProtocolError.outOfTurn
        }
        let wrapped = try askForParts(.add(epoch: epoch, counters: counters), during: call)
        let joined = try join(wrapped, for: ids.map { PartRequest.Read(id: $0, epoch: epoch) })
        guard joined.count == ids.count else { throw ProtocolError.malformed }
        try keys.withRing { $0.stock(joined, epoch: epoch) }
    }

    /// Gets the keys of the first few thousand of `ids`. If the partner must be asked, one yes covers them all.
    func prepareReading(_ ids: ArraySlice<ItemID>, during call: CallContext) throws {
        guard keys.isStrict else { return }
        let lacking = try keys.withRing { ring in ids.filter { ring.key(of: $0) == nil } }
        let reads = try lacking.prefix(PartRequest.mostParts).compactMap { id -> PartRequest.Read? in
            var epoch: UInt32? = keys.epoch == 0 ? 0 : nil
            if epoch == nil { _ = try survivesReading { epoch = try contents.reader(of: id).epoch } }
            return epoch.map { PartRequest.Read(id: id, epoch: $0) }
        }
        try fetchKeys(reads, batch: lacking.count, during: call)
    }

    /// For a caller that works through `ids` in order, and has come to the one at `index`.
    func prepareReading(_ ids: [ItemID], at index: Int, during call: CallContext) throws {
        if index.isMultiple(of: PartRequest.mostParts) { try prepareReading(ids[index...], during: call) }
    }

    func fetchKeys(_ reads: [PartRequest.Read], batch: Int, during call: CallContext) throws {
        guard !reads.isEmpty else { return }
        var wrapped = try askForParts(.read(reads, batch: batch), during: call)
        if wrapped.isEmpty {
            try request(.read(count: batch, first: reads.prefix(Request.mostItemsNamed).map(\.id)), during: call)
            wrapped = try askForParts(.read(reads, batch: batch), during: call)
        }
        guard !wrapped.isEmpty else {
            throw PairSafeError(.refused, "declined", "\(partner) has lowered the limit on reads.")
        }
        let joined = try join(wrapped, for: reads)
        try keys.withRing { $0.keep(joined) }
        contents.log.note(.read, by: .you, contents.catalog.named(joined.map(\.id)))
    }

    func receiveParts(_ wrapped: [[UInt8]?], number: UInt32) {
        state.update { if $0.parts.answers[number] == .some(nil) { $0.parts.answers[number] = wrapped } }
    }

    private func askForParts(_ request: PartRequest, during call: CallContext) throws -> [[UInt8]?] {
        let number = state.withLock { state in
            state.parts.lastNumber &+= 1
            state.parts.answers[state.parts.lastNumber] = .some(nil)
            return state.parts.lastNumber
        }
        defer { state.withLock { $0.parts.answers[number] = nil } }
        connection.send(.wantParts(number, request))
        guard let answer = try hear(until: call.deadline, during: call, { $0.parts.answers[number] ?? nil }) else {
            throw PairSafeError.unanswered
        }
        return answer
    }

    private func join(_ wrapped: [[UInt8]?], for items: [PartRequest.Read]) throws -> [(id: ItemID, key: ContentKey)] {
        guard wrapped.count == items.count else { throw ProtocolError.malformed }
        let session = conversation.session
        return try zip(items, wrapped).compactMap { item, wrapped in
            guard let wrapped else { return nil }
            let header = session.partHeader(item: item.id, by: session.role.other)
            let theirs: KeyPart? = try? session.carryKey.unwrap(wrapped, header: header)
            guard let own = try keys.part(of: item.id, epoch: item.epoch), let theirs else { return nil }
            return (item.id, own.key(joining: theirs, for: .item, item: item.id))
        }
    }
}
