import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

extension [InboxExchange.Effect] {
    fileprivate var names: [String] { map { String("\($0)".prefix { $0 != "(" }) } }
    fileprivate var sent: [Message] { compactMap { if case .send(let message) = $0 { message } else { nil } } }
}

/// Ana and ben have dropped one file each, and both are being asked.
struct InboxExchangeTests {
    private var ana: InboxExchange
    private var ben: InboxExchange
    private let anas: (seal: DropSeal, key: SafeKey, receipt: ItemID)
    private let bens: (seal: DropSeal, key: SafeKey, receipt: ItemID)

    init() throws {
        let (sessions, halves) = (try Sessions(), Halves())
        let people = [
            (Side.initiator, halves.ana, halves.anasEpoch, sessions.ana),
            (.responder, halves.ben, halves.bensEpoch, sessions.ben),
        ]
        let drops = try people.map { side, half, epoch, _ in
            let (seal, key) = try DropSeal.make(by: side, half: half, safe: halves.safe, epoch: epoch)
            return (seal: seal, key: key, receipt: DropSeal.receipt(for: seal.id, half: half))
        }
        let exchanges = zip(people, drops).map { person, own in
            let (side, half, epoch, session) = person
            let waiting = drops.map {
                (
                    WaitingDrop(seal: $0.seal, size: 1, date: 0),
                    $0.seal.share(of: side, half: half, safe: halves.safe, epoch: epoch)!
                )
            }
            return InboxExchange(session: session, side: side, drops: waiting, receipts: [own.seal.id: own.receipt])
        }
        (ana, ben, anas, bens) = (exchanges[0], exchanges[1], drops[0], drops[1])
        #expect((ana.ask() + ana.ask() + ben.ask()).names == ["ask", "ask"])
    }

    @Test mutating func everyMessageInEveryState() throws {
        var (agreed, declined, offered, wiped) = (ana, ana, ana, ana)
        let yes = ben.answer(isYes: true).sent[0]
        _ = (agreed.answer(isYes: true), declined.answer(isYes: false), try offered.receive(yes), wiped.wipe())
        var takingIn = agreed
        _ = try takingIn.receive(yes)
        var (stalled, emptied) = (takingIn, takingIn)
        _ = (stalled.endTakingIn(), emptied.forget(anas.seal.id), emptied.forget(bens.seal.id), emptied.endTakingIn())
        func isUnderstood(_ message: Message) -> Bool {
            switch message {
            case .dropShares, .dropsLeft: true
            case .dropGone(let id, let receipt): !wiped.isMine(id) && !wiped.isMine(receipt)
            default: false
            }
        }
        try expectOnly(isUnderstood, in: [ana, agreed, declined, offered, takingIn, stalled, emptied, wiped]) {
            inbox, message throws in
            #expect(try inbox.receive(message).sent.isEmpty, "only a person hands over shares")
        }
        for var unagreed in [ana, declined, offered, wiped] {
            #expect(try !unagreed.receive(yes).names.contains("takeIn"))
        }
    }

    @Test mutating func twoYesesGiveEachTheKeyOfTheirOwnDrop() throws {
        let yes = ana.answer(isYes: true).sent[0]
        #expect(
            try ben.receive(yes).isEmpty && ben.partnerAgrees(since: 0) == true && ana.partnerAgrees(since: 0) == nil)
        let effects = try ana.receive(ben.answer(isYes: true).sent[0])
        guard case .takeIn(let drops)? = effects.first else { throw ProtocolError.malformed }
        #expect(drops.map(\.id) == [anas.seal.id] && drops[0].key.check == anas.key.check && ana.isUnderWay)
        let gone = ana.forget(anas.seal.id).sent
        #expect(gone == [.dropGone(anas.seal.id, receipt: anas.receipt)])
        #expect(try ben.receive(gone[0]).names == ["delete"])
        #expect(ana.endTakingIn().isEmpty && ana.dropsLeft(since: 0) == nil)
        #expect(ana.forget(bens.seal.id).isEmpty && ana.dropsLeft(since: 0) == 0 && !ana.isUnderWay)
    }

    @Test mutating func aNoIsToldOnceAndCanBeAskedAgain() throws {
        #expect(ben.answer(isYes: false).sent == [.dropsLeft])
        #expect(
            try (ana.receive(.dropsLeft) + ana.receive(.dropsLeft)).names == ["tellOfRefusal"]
                && ana.partnerAgrees(since: 0) == false)
        let again = ana.agree(askingAgain: true)
        #expect(try again.names == ["dropQuestion", "send"] && ben.receive(again.sent[0]).names == ["ask"])
    }

    @Test mutating func onlyItsDropperCanSayThatADropIsGone() {
        for (id, receipt) in [(anas.seal.id, bens.receipt), (bens.seal.id, anas.receipt)] {
            #expect(throws: ProtocolError.outOfTurn) { try ana.receive(.dropGone(id, receipt: receipt)) }
        }
        #expect((ana.forget(bens.seal.id) + ana.forget(anas.seal.id)).names == ["send", "withdrawQuestion"])
    }

    @Test mutating func noShareOutlastsTheLock() throws {
        _ = try ana.receive(ben.answer(isYes: true).sent[0])
        ana.wipe()
        let effects = ana.answer(isYes: true)
        #expect(effects.names == ["send"] && effects.sent == [.dropShares([], asksAgain: false)])
        #expect(ana.partnersShares?.isEmpty == true && ana.waiting.count == 2)
    }
}
