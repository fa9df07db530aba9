import PairSafeCrypto

extension Message {
    /// Takes a message without its length.
    package init(parsing bytes: ArraySlice<UInt8>) throws(ProtocolError) {
        guard let message = try? ByteReader.parse(bytes, Self.read) else { throw .malformed }
        self = message
    }

    private static func read(from reader: inout ByteReader) throws -> Message {
        switch try reader.code(MessageType.self) {
        case .abort: return .abort(try reader.code())
        case .verdict: return .verdict(try reader.flag())
        case .stored: return .stored
        case .ready: return .ready

        case .proofs: return .proofs(try reader.list(atMost: Recognition.mostProofs) { try $0.bytes(64) })
        case .greeting: return .greeting(needsWords: try reader.flag())
        case .wordsCommit: return .wordsCommit(try reader.bytes(32))
        case .wordsNonce: return .wordsNonce(try reader.bytes(32))
        case .introduction: return .introduction(try Introduction(from: &reader))
        case .identityProof: return .identityProof(try reader.bytes(32))
        case .claims: return .claims(try reader.list(atMost: Limits.safes * Limits.epochsPerSafe, Claim.init))
        case .weaker: return .weaker

        case .agenda: return .agenda(try Agenda(from: &reader))
        case .choice: return .choice(try reader.identifier())
        case .newKeys: return .newKeys(try HalfPublicKeys(from: &reader))
        case .holding: return .holding(signature: try reader.bytes(SigningKey.signatureSize))
        case .half: return .half(wrapped: try reader.bytes(Half.wrappedSize))
        case .openingPart: return .openingPart(wrapped: try reader.bytes(KeyPart.wrappedSize))
        case .nearbySafes: return .nearbySafes(try NearbySafes(from: &reader))
        case .dropKey: return .dropKey(try EncapsulationKey(from: &reader))

        case .compare: return .compare(try Prefix(from: &reader), try Fingerprint(from: &reader))
        case .difference: return .difference(try Difference(from: &reader))
        case .entries: return .entries(try reader.list(atMost: SetEntry.mostPerMessage, SetEntry.init))
        case .want: return .want(try reader.list(atMost: Want.mostOutstanding, Want.init))
        case .piece: return .piece(try reader.identifier(), reader.rest())
        case .lacking: return .lacking(try reader.identifier())
        case .settle: return .settle(try Fingerprint(from: &reader))
        case .settled: return .settled(try Fingerprint(from: &reader))
        case .finished: return .finished
        case .early: return .early(try SetEntry(from: &reader), offset: try reader.size(), reader.rest())

        case .request: return .request(try reader.integer(), try Request(from: &reader))
        case .reply: return .reply(try reader.integer(), isGranted: try reader.flag())
        case .withdraw: return .withdraw(try reader.integer())
        case .exportAllowed: return .exportAllowed(try reader.flag())
        case .adding: return .adding(items: try reader.size(), done: try reader.size(), total: try reader.size())
        case .readLimit: return .readLimit(try reader.integer())
        case .nearby: return .nearby(try reader.flag())
        case .idleWarning: return .idleWarning(seconds: try reader.integer())
        case .oneQuestion: return .oneQuestion
        case .look: return .look(try SharedLook(from: &reader))
        case .wantParts: return .wantParts(try reader.integer(), try PartRequest(from: &reader))
        case .parts:
            let number: UInt32 = try reader.integer()
            return .parts(
                number,
                try reader.list(atMost: PartRequest.mostParts) { try $0.optional { try $0.bytes(KeyPart.wrappedSize) } }
            )

        case .moveShare: return .moveShare(try reader.bytes(CPace.shareSize))
        case .moveProof: return .moveProof(try reader.bytes(32))
        case .moveOffer: return .moveOffer(try MoveOffer(from: &reader))
        case .movePartners: return .movePartners(records: Array(reader.rest()))
        case .moveLog: return .moveLog(Array(reader.rest()))
        case .drops:
            return .drops(
                try reader.list(atMost: Limits.waitingDrops) { try WaitingDrop(from: &$0, mayBeHybrid: false) })
        case .hybridDrops:
            return .hybridDrops(
                try reader.list(atMost: Limits.waitingDrops) { try WaitingDrop(from: &$0, mayBeHybrid: true) })
        case .dropShares:
            return .dropShares(
                try reader.list(atMost: Limits.waitingDrops, OfferedShare.init), asksAgain: try reader.flag())
        case .dropGone: return .dropGone(try reader.identifier(), receipt: try reader.identifier())
        case .dropsLeft: return .dropsLeft
        case .moveSafe:
            let halves = try reader.list(atMost: Limits.epochsPerSafe) { try $0.bytes(Half.wrappedSize) }
            return .moveSafe(record: Array(reader.rest()), halves: halves)
        }
    }
}

extension Request {
    fileprivate init(from reader: inout ByteReader) throws {
        switch try reader.integer(UInt8.self) {
        case 1:
            let (count, bytes) = (try reader.size(), try reader.size())
            let first: [ItemID] = try reader.list(atMost: min(count, Self.mostItemsNamed)) { try $0.identifier() }
            self = .export(count: count, bytes: bytes, first: first)
        case 2: self = .allowExport
        case 3: self = .rekey
        case 4: self = .mount
        case 5:
            let count = try reader.size()
            self = .read(
                count: count, first: try reader.list(atMost: min(count, Self.mostItemsNamed)) { try $0.identifier() })
        case 6: self = .raiseReadLimit(try reader.integer())
        case 8: self = .revive(try reader.list(atMost: PartRequest.mostParts) { try $0.identifier() })
        case 9: self = .endNearby
        default: throw EncodingFault()
        }
    }
}
