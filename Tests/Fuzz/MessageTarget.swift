import PairSafeCrypto

@testable import PairSafeProtocol

extension Target {
    /// Every message, and the code that computes with the numbers in one.
    static func messages() throws -> Target {
        let entries = (1...100).map { SetEntry(id: fixedID($0), size: Int($0 % 5) * 1000) }
        let inventory = Inventory(entries)
        let safe = Agenda.Safe(
            id: fixedID(1), epochs: [fixedID(2)], openings: 2, confirmedOpenings: 1, allowsExport: true)
        let purposes: [Agenda.Purpose] = [
            .open(safe.id), .sync,
            .create(name: "holiday", rules: SafeRules(allowsExport: true, alwaysComparesWords: false), unfinished: nil),
        ]
        let agendas = purposes.map { Agenda(purpose: $0, safes: [safe], destroyed: [fixedID(3)], isLeaving: false) }
        let branches = inventory.answer(.everything, theirs: Fingerprint(of: entries.dropFirst()))
        let samples =
            try sampleMessages(Array(entries.prefix(5))) + agendas.map(Message.agenda) + [.difference(branches)]
        check(Set(samples.map(\.type)) == Set(MessageType.allCases), "every type of message has a seed")

        return Target(name: "messages", seeds: samples.map { Array($0.encoded.dropFirst(4)) }) { input in
            let message = try Message(parsing: input[...])
            check(message.encoded.dropFirst(4) == input[...], "a message has one encoding")
            switch message {
            case .compare(let prefix, let fingerprint):
                _ = Message.difference(inventory.answer(prefix, theirs: fingerprint)).encoded
            case .difference(let difference):
                var comparison = Comparison()
                _ = comparison.start(own: Fingerprint(of: entries))
                // The same answer again and again leads down to the longest prefixes.
                for _ in 0..<40 where !comparison.isFinished { _ = try comparison.receive(difference) { inventory } }
            case .agenda(let theirs):
                for own in agendas {
                    check(Plan(own: own, theirs: theirs) == Plan(own: theirs, theirs: own), "both reach the same plan")
                }
            default: break
            }
        }
    }

    private static func sampleMessages(_ entries: [SetEntry]) throws -> [Message] {
        let (half, key): (Half, PublicKey) = (fixedKey(1), AgreementKey(fixedKey(2)).publicKey)
        let (item, fingerprint, wrapped) = (entries[0].id, Fingerprint(of: entries), filler(Half.wrappedSize))
        let seal = try ByteReader.parse(filler(320)[...]) { try DropSeal(id: item, from: &$0) }
        let share = try ByteReader.parse((item.bytes + wrapped)[...], OfferedShare.init)
        let claim = try ByteReader.parse(filler(16 + SigningKey.signatureSize)[...], Claim.init(from:))
        var hybridSeal = seal
        hybridSeal.ciphertext = filler(MLKEM.ciphertextSize)
        return [
            .weaker, .nearby(true), .idleWarning(seconds: 60), .oneQuestion, .look(.invite),
            .look(.show(.init(item: fixedID(1), page: 1, zoomSteps: 2, centre: [3, 4], isSlideshow: true))),
            .request(6, .endNearby),
            .nearbySafes(NearbySafes(ids: [fixedID(1)], includesNew: true)),
            .dropKey(try fixedEncapsulationKey()),
            .hybridDrops([seal, hybridSeal].map { WaitingDrop(seal: $0, size: 768, date: 1) }),
            .abort(.failed), .verdict(true), .stored, .ready,
            .proofs([filler(64)]), .greeting(needsWords: false), .wordsCommit(filler(32)), .wordsNonce(filler(32)),
            .introduction(Introduction(identity: key, name: "ana", wantsReattach: false)),
            .identityProof(filler(32)), .claims([claim]),
            .choice(fixedID(1)), .newKeys(half.publicKeys(of: fixedID(1))), .holding(signature: filler(64)),
            .half(wrapped: wrapped),
            .compare(.everything, fingerprint), .difference(.entries(entries)), .entries(entries),
            .want([Want(id: item, range: 10..<500)]), .piece(item, filler(50)[...]), .lacking(item),
            .drops([WaitingDrop(seal: seal, size: 768, date: 1)]), .dropShares([share], asksAgain: true),
            .dropGone(item, receipt: item), .dropsLeft,
            .early(entries[0], offset: 0, filler(50)[...]),
            .settle(fingerprint), .settled(fingerprint), .finished,
            .request(1, .export(count: 2, bytes: 900, first: [item])), .request(2, .rekey), .reply(1, isGranted: true),
            .withdraw(1), .exportAllowed(false), .adding(items: 3, done: 10, total: 20),
            .moveShare(filler(32)), .moveProof(filler(32)),
            .moveOffer(MoveOffer(safes: [MoveOffer.Safe(id: fixedID(1), side: .initiator)], partners: [[key]])),
            .movePartners(records: filler(20)), .moveSafe(record: filler(20), halves: [wrapped]), .moveLog(filler(20)),
            .openingPart(wrapped: wrapped), .readLimit(5), .parts(1, [wrapped, nil]),
            .wantParts(1, .add(epoch: 0, counters: 3..<9)),
            .wantParts(2, .read([PartRequest.Read(id: item, epoch: 0)], batch: 1)),
            .request(3, .read(count: 2, first: [item])), .request(4, .raiseReadLimit(30)), .request(5, .revive([item])),
        ]
    }
}
