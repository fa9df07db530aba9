import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct MessageTests {
    private func messagesOfTheVectors() throws -> [String: Message] {
        let (keys, partners) = try (Vector.own("keys"), Vector.own("partners"))
        let (opening, move) = try (Vector.own("opening"), Vector.own("move"))
        let (halves, session) = try (Halves.fromVectors(), Sessions.fromVectors().ana)
        let (safe, item) = (halves.safe, try keys.id("item_id") as ItemID)
        let (entry, identity) = (SetEntry(id: item, size: 448), (try keys.key("ana_root") as RootSecret).identityKey)
        let fingerprint = Fingerprint(of: [entry])
        func agenda(_ purpose: Agenda.Purpose) -> Message {
            let held = Agenda.Safe(
                id: safe, epochs: [session.mark(of: halves.anasEpoch, by: .initiator)], openings: 7,
                confirmedOpenings: 6, allowsExport: true)
            return .agenda(Agenda(purpose: purpose, safes: [held], destroyed: [safe], isLeaving: false))
        }
        let rules = SafeRules(allowsExport: true, alwaysComparesWords: false)
        let strictRules = SafeRules(kind: .strict, allowsExport: true, alwaysComparesWords: false)
        let strict = try Vector.own("strict")
        let parts: [[UInt8]?] = [try strict["responder_sealed_item_part"], nil]
        let proof = try partners["initiator_proof"] + partners["initiator_token"]
        let offer = MoveOffer(
            safes: [MoveOffer.Safe(id: safe, side: .initiator)],
            partners: [[PublicKey(try keys["ben_identity_public"])]])
        let seal = try ByteReader.parse([UInt8](repeating: 7, count: 320)[...]) { try DropSeal(id: item, from: &$0) }
        let share = try ByteReader.parse((item.bytes + [UInt8](repeating: 7, count: 60))[...], OfferedShare.init)
        let extended = try Vector.own("extended")
        let drops = try ["drop", "hybrid_drop"].map { name in
            var seal = try ByteReader.parse(extended["\(name)_seal"][...]) {
                try DropSeal(id: extended.id("\(name)_id"), from: &$0)
            }
            seal.ciphertext = try? extended["\(name)_ciphertext"]
            return WaitingDrop(seal: seal, size: 448 + seal.trailer.count, date: 1_700_000_000)
        }
        return try [
            "weaker": .weaker, "idleWarning": .idleWarning(seconds: 60), "oneQuestion": .oneQuestion,
            "look": .look(
                .show(
                    .init(
                        item: ItemID(prefixOf: [UInt8](repeating: 7, count: 16)), page: 2, zoomSteps: 3,
                        centre: [0x8000, 0x4000], isSlideshow: true))),
            "nearby": .nearby(true), "request, end nearby": .request(9, .endNearby),
            "nearbySafes": .nearbySafes(NearbySafes(ids: [safe], includesNew: true)),
            "dropKey": .dropKey(ByteReader.parse(extended["drop_kem_key"][...], EncapsulationKey.init)),
            "hybridDrops": .hybridDrops(drops),
            "abort": .abort(.diskFull), "verdict": .verdict(true), "stored": .stored, "ready": .ready,
            "proofs": .proofs([proof]),
            "greeting": .greeting(needsWords: false),
            "wordsCommit": .wordsCommit(partners["words_commit"]),
            "wordsNonce": .wordsNonce(partners["initiator_nonce"]),
            "introduction": IdentityExchange(session: session, identity: identity, name: "ana", wantsReattach: true)
                .opening[0],
            "identityProof": .identityProof(partners["initiator_proof"]),
            "claims": .claims([Claim(session: session, safe: safe, epoch: halves.anasEpoch, half: halves.ana)]),
            "agenda, sync": agenda(.sync),
            "agenda, open": agenda(.open(safe)),
            "agenda, create": agenda(.create(name: "holiday", rules: rules, unfinished: nil)),
            "agenda, create strict": agenda(.create(name: "holiday", rules: strictRules, unfinished: nil)),
            "choice": .choice(safe),
            "newKeys": .newKeys(halves.anasEpoch.own),
            "holding": .holding(signature: opening["initiator_holding"]),
            "half": .half(wrapped: opening["initiator_half"]),
            "openingPart": .openingPart(wrapped: strict["initiator_sealed_opening_part"]),
            "compare": .compare(.everything, fingerprint),
            "difference, entries": .difference(.entries([entry])),
            "difference, branches": .difference(.branches([fingerprint] + repeatElement(Fingerprint(), count: 15))),
            "entries": .entries([SetEntry(removing: item)]),
            "want": .want([Want(id: item, range: 100..<448)]),
            "piece": .piece(item, [1, 2, 3]),
            "lacking": .lacking(item), "settle": .settle(fingerprint), "settled": .settled(fingerprint),
            "finished": .finished, "early": .early(entry, offset: 100, [1, 2, 3]),
            "request, export": .request(1, .export(count: 2, bytes: 300, first: [item])),
            "request, allow export": .request(2, .allowExport),
            "request, rekey": .request(3, .rekey),
            "request, mount": .request(4, .mount),
            "request, read": .request(5, .read(count: 25, first: [item])),
            "request, revive": .request(8, .revive([ItemID(high: 1, low: 2)])),
            "request, raise read limit": .request(6, .raiseReadLimit(100)),
            "reply": .reply(1, isGranted: true), "withdraw": .withdraw(2), "exportAllowed": .exportAllowed(false),
            "adding": .adding(items: 2, done: 100, total: 300),
            "readLimit": .readLimit(100),
            "wantParts, add": .wantParts(1, .add(epoch: 2, counters: 10..<13)),
            "wantParts, read": .wantParts(2, .read([PartRequest.Read(id: item, epoch: 0)], batch: 25)),
            "parts": .parts(2, parts), "parts, ask first": .parts(2, []),
            "moveShare": .moveShare(move["initiator_share"]),
            "moveProof": .moveProof(move["initiator_proof"]),
            "moveOffer": .moveOffer(offer),
            "movePartners": .movePartners(records: [0, 0, 0, 0]),
            "moveSafe": .moveSafe(record: move["safe_record"], halves: [move["sealed_half"]]),
            "moveLog": .moveLog([1, 2, 3]), "moveLog, end": .moveLog([]),
            "drops": .drops([WaitingDrop(seal: seal, size: 768, date: 1_700_000_000)]),
            "dropShares": .dropShares([share], asksAgain: true),
            "dropGone": .dropGone(item, receipt: ItemID(high: 1, low: 2)),
            "dropsLeft": .dropsLeft,
        ]
    }

    @Test func everyMessageMatchesTheVectors() throws {
        let (vector, messages) = try (Vector.own("messages"), messagesOfTheVectors())
        #expect(messages.keys.sorted() == vector.names)
        for (name, message) in messages {
            #expect(try message.encoded == vector[name], "\(name)")
            #expect(try Message(parsing: vector[name].dropFirst(4)) == message, "\(name)")
        }
    }

    @Test func aTypeWithoutAVectorIsRefused() throws {
        let known = try Message.oneOfEach().map(\.bytes)
        for type in Set(0...UInt8.max).subtracting(known.map { $0[0] }) {
            #expect(known.allSatisfy { (try? Message(parsing: [type] + $0.dropFirst())) == nil }, "\(type)")
        }
    }

    @Test(arguments: 0..<50) func everyMessageSurvivesARoundTrip(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let messages = try random.messages()
        #expect(try Set(messages.map { $0.bytes[0] }) == Set(Message.oneOfEach().map { $0.bytes[0] }))
        for message in messages { #expect(try Message(parsing: message.bytes[...]) == message) }
    }

    @Test(arguments: 0..<3) func aCutOrExtendedMessageIsRefused(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        for message in try random.messages() {
            // Some messages end in bytes of any length, which only the length in front delimits.
            let tail: Int? =
                switch message {
                case .piece(_, let bytes), .early(_, _, let bytes): bytes.count
                case .movePartners(let bytes), .moveSafe(let bytes, _), .moveLog(let bytes): bytes.count
                default: nil
                }
            let bytes = message.bytes
            for count in 0..<(bytes.count - (tail ?? 0)) {
                #expect(throws: ProtocolError.malformed) { try Message(parsing: bytes[..<count]) }
            }
            if tail == nil { #expect(throws: ProtocolError.malformed) { try Message(parsing: bytes[...] + [0]) } }
        }
    }

    @Test func anAlteredMessageIsRefusedOrMeansExactlyWhatItSays() throws {
        for bytes in try Message.oneOfEach().map(\.bytes) {
            for index in bytes.indices {
                var saturated = bytes
                saturated[index] = 0xff
                for altered in [bytes.flipped(at: index), saturated] {
                    if let message = try? Message(parsing: altered[...]) { #expect(message.bytes == altered) }
                }
            }
        }
    }

    @Test func valuesPastTheirLimitsAreRefused() throws {
        let (item, session) = (ItemID.random(), try Sessions().ana)
        let messages: [Message] = [
            .entries(Array(repeating: SetEntry(removing: item), count: 2049)),
            .entries([SetEntry(id: item, size: 1 << 41 + 1)]),
            .want([Want(id: item, range: 5..<5)]),
            .proofs(Array(repeating: randomBytes(64), count: 49)),
            .request(1, .export(count: 1, bytes: 1, first: [item, item])),
            .request(1, .read(count: 1, first: [item, item])),
            .wantParts(1, .add(epoch: 0, counters: 0..<4097)),
            .wantParts(1, .read(Array(repeating: PartRequest.Read(id: item, epoch: 0), count: 4097), batch: 4097)),
            .parts(1, [[UInt8]?](repeating: nil, count: 4097)),
        ]
        let introductions = ["", String(repeating: "a", count: 101)].flatMap {
            IdentityExchange(session: session, identity: AgreementKey(), name: $0).opening
        }
        for message in messages + introductions {
            #expect(throws: ProtocolError.malformed) { try Message(parsing: message.bytes[...]) }
        }
    }
}
