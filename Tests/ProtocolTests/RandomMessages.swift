import PairSafeCrypto
import PairSafeProtocol
import TestSupport

extension SeededRandom {
    /// At least one message of every type.
    mutating func messages() throws -> [Message] {
        let session = try Sessions.fromVectors().ana
        let halves = Halves(safe: id(), ana: Key(Secret(bytes(32))), ben: Key(Secret(bytes(32))))
        let identity = AgreementKey(Key(Secret(bytes(32))))
        let claim = Claim(session: session, safe: halves.safe, epoch: halves.anasEpoch, half: halves.ana)
        let offer = MoveOffer(
            safes: few { MoveOffer.Safe(id: $0.id(), side: $0.flag() ? .initiator : .responder) },
            partners: few { $0.few { PublicKey($0.bytes(32)) } })
        let wants = few { Want(id: $0.id(), range: $0.number(0...999)..<$0.number(1000...1 << 41)) }
        let branches = (0..<16).map { _ in fingerprint() }
        let export = Request.export(count: number(3...1_000_000), bytes: size(), first: few { $0.id() })
        let messages: [Message] = [
            .abort(AbortReason(rawValue: UInt8(number(1...9))) ?? .failed), .verdict(flag()), .stored, .ready,
            .proofs(few { $0.bytes(64) }), .greeting(needsWords: flag()),
            .wordsCommit(bytes(32)), .wordsNonce(bytes(32)), .identityProof(bytes(32)), .claims(few { _ in claim }),
            .agenda(agenda(among: [id(), id(), id()], names: [name()])),
            .choice(id()), .newKeys(halves.anasEpoch.own), .holding(signature: bytes(64)), .half(wrapped: bytes(60)),
            .difference(.entries(entries())), .difference(.branches(branches)), .entries(entries()), .want(wants),
            .piece(id(), bytes(number(0...99))[...]), .lacking(id()),
            .early(SetEntry(id: id(), size: size()), offset: size(), bytes(number(0...99))[...]),
            .settle(fingerprint()), .settled(fingerprint()), .finished,
            .request(counter(), export), .request(counter(), .allowExport), .request(counter(), .rekey),
            .request(counter(), .mount),
            .reply(counter(), isGranted: flag()), .withdraw(counter()), .exportAllowed(flag()),
            .adding(items: size(), done: size(), total: size()),
            .moveShare(bytes(32)), .moveProof(bytes(32)), .moveOffer(offer),
            .movePartners(records: bytes(number(0...99))), .moveLog(bytes(number(0...99))),
            .moveSafe(record: bytes(number(0...99)), halves: few { $0.bytes(60) }),
        ]
        let introduction = IdentityExchange(session: session, identity: identity, name: name(), wantsReattach: flag())
        return messages + introduction.opening + [try compare()] + strictMessages() + (try inboxMessages())
            + (try extendedMessages())
    }

    private mutating func inboxMessages() throws -> [Message] {
        let item: ItemID = id()
        let seal = try ByteReader.parse(bytes(320)[...]) { try DropSeal(id: item, from: &$0) }
        let share = try ByteReader.parse((item.bytes + bytes(60))[...], OfferedShare.init)
        return [
            .drops(few { WaitingDrop(seal: seal, size: $0.size(), date: Int64($0.counter())) }),
            .dropShares(few { _ in share }, asksAgain: flag()), .dropGone(id(), receipt: id()), .dropsLeft,
        ]
    }

    private mutating func extendedMessages() throws -> [Message] {
        let item: ItemID = id()
        var seal = try ByteReader.parse(bytes(320)[...]) { try DropSeal(id: item, from: &$0) }
        seal.ciphertext = flag() ? bytes(MLKEM.ciphertextSize) : nil
        return [
            .weaker, .nearby(flag()), .idleWarning(seconds: bytes(1)[0]), .oneQuestion,
            .look(flag() ? .accept : .leave),
            .look(
                .show(
                    .init(
                        item: ItemID(prefixOf: bytes(16)), page: counter() | 1, zoomSteps: bytes(1)[0] % 25,
                        centre: [1, 65_535], isSlideshow: flag()))), .request(counter(), .endNearby),
            .nearbySafes(NearbySafes(ids: few { $0.id() }, includesNew: flag())),
            .dropKey(try ByteReader.parse(bytes(EncapsulationKey.size)[...], EncapsulationKey.init)),
            .hybridDrops(few { WaitingDrop(seal: seal, size: $0.size(), date: Int64($0.counter())) }),
        ]
    }

    private mutating func strictMessages() -> [Message] {
        let first = size()
        let counters = first..<(first + number(0...PartRequest.mostParts))
        let reads = few { PartRequest.Read(id: $0.id(), epoch: $0.counter()) }
        let parts: [[UInt8]?] = few { $0.flag() ? $0.bytes(60) : nil }
        let read = Request.read(count: number(3...1_000_000), first: few { $0.id() })
        return [
            .openingPart(wrapped: bytes(60)), .readLimit(counter()),
            .request(counter(), read), .request(counter(), .raiseReadLimit(counter())),
            .request(counter(), .revive([id(), id()])),
            .wantParts(counter(), .add(epoch: counter(), counters: counters)),
            .wantParts(counter(), .read(reads, batch: size())), .parts(counter(), parts),
        ]
    }

    mutating func agenda(among ids: [SafeID], names: [String]) -> Agenda {
        let wanted = flag() ? ids.randomElement(using: &self) : nil
        let rules = SafeRules(
            kind: number(0...4) == 0 ? .strict : .standard, allowsExport: number(0...4) > 0,
            alwaysComparesWords: number(0...4) == 0)
        let purpose: Agenda.Purpose =
            switch number(0...6) {
            case 0: .sync
            case 1...3: .open(wanted)
            default: .create(name: names[number(0...names.count - 1)], rules: rules, unfinished: wanted)
            }
        let safes = ids.shuffled(using: &self).prefix(number(0...ids.count)).map { id in
            Agenda.Safe(
                id: id, epochs: few { $0.id() }, openings: Int(counter()), confirmedOpenings: Int(counter()),
                allowsExport: flag(), readLimit: counter())
        }
        return Agenda(purpose: purpose, safes: safes, destroyed: few { $0.id() }, isLeaving: number(0...9) == 0)
    }

    /// Only a comparison makes a longer prefix, so this one is spelled out.
    private mutating func compare() throws -> Message {
        let digits = number(0...16)
        let (first, fingerprint) = (next() & ~(UInt64.max >> (4 * digits)), fingerprint())
        let bytes = ByteWriter.build {
            $0.bytes([0x30, UInt8(digits)])
            $0.integer(first)
            fingerprint.write(to: &$0)
        }
        return try Message(parsing: bytes[...])
    }

    private mutating func few<Element>(_ make: (inout SeededRandom) -> Element) -> [Element] {
        (0..<number(0...3)).map { _ in make(&self) }
    }

    private mutating func size() -> Int { number(0...1 << 41) >> number(0...41) }
    private mutating func counter() -> UInt32 { UInt32(truncatingIfNeeded: next()) }
    private mutating func entries() -> [SetEntry] { few { SetEntry(id: $0.id(), size: $0.size()) } }
    private mutating func fingerprint() -> Fingerprint { Fingerprint(of: entries()) }

    private mutating func name() -> String {
        (0..<number(1...25)).map { _ in ["a", " ", "\u{e9}", "\u{1b}", "\u{202e}", "\u{1f511}"][number(0...5)] }
            .joined()
    }
}
