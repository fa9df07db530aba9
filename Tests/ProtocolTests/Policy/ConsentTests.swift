import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

extension Consent {
    init(side: Side = .initiator, allowsExport: Bool = true, readLimit: UInt32?) {
        self.init(side: side, allowsExport: allowsExport, reads: readLimit.map(ReadBudget.init))
    }

    @discardableResult
    mutating func hear(_ message: Message) throws -> [Effect] {
        try receive(message, given: Holdings(held: ids(1...99), removed: ids(100...102)))
    }

    mutating func grant(_ request: Request) throws {
        try hear(.request(77, request))
        let isGranted = answer(77, isYes: true)
        try #require(isGranted)
    }
}

struct ConsentTests {
    static let requests: [Request] = [
        .export(count: 1, bytes: 1, first: ids(1...1)), .mount, .allowExport, .rekey,
        .read(count: 1, first: ids(1...1)), .raiseReadLimit(9), .revive(ids(100...100)),
    ]
    static let refusal: [Consent.Effect] = [.send(.reply(1, isGranted: false))]

    @Test func aYesToAnExportCoversItsReadOnlyIfAskedSoAndOnlyOnce() throws {
        var consent = Consent(readLimit: 0)
        func mayRead(_ number: UInt64, askingOnce: Bool) throws -> Bool {
            let item = ids(number...number)
            if askingOnce { try consent.hear(.oneQuestion) }
            try consent.grant(.export(count: 1, bytes: 1, first: item))
            let read = PartRequest.read([PartRequest.Read(id: item[0], epoch: 0)], batch: 1)
            return try consent.hear(.wantParts(1, read)) != [.reads(.send(.parts(1, [])))]
        }
        #expect(
            try [mayRead(1, askingOnce: false), mayRead(2, askingOnce: true), mayRead(3, askingOnce: true)] == [
                false, true, false,
            ])
    }

    /// Fresh, waiting for a reply, and with each possible request open, granted and declined.
    private func states(allowsExport: Bool, readLimit: UInt32?) throws -> [Consent] {
        let fresh = Consent(allowsExport: allowsExport, readLimit: readLimit)
        var waiting = fresh
        _ = waiting.replies.expect()
        return try [fresh, waiting]
            + Self.requests.flatMap { request in
                var open = fresh
                try open.hear(.request(1, request))
                var (granted, declined) = (open, open)
                _ = (granted.answer(1, isYes: true), declined.answer(1, isYes: false))
                return [open, granted, declined]
            }
    }

    @Test(arguments: [true, false], [nil, UInt32(2)]) func everyMessageInEveryState(
        allowsExport: Bool, readLimit: UInt32?
    ) throws {
        func isUnderstood(_ message: Message) -> Bool {
            switch message {
            case .request(_, .endNearby): false
            case .request, .reply, .withdraw, .exportAllowed, .readLimit, .oneQuestion: true
            case .wantParts: readLimit != nil
            default: false
            }
        }
        try expectOnly(isUnderstood, in: states(allowsExport: allowsExport, readLimit: readLimit)) { consent, message in
            let hadGrantedRekey = consent.hasGrantedRekey
            let effects = try consent.hear(message)
            #expect(consent.hasGrantedRekey == hadGrantedRekey)
            for case .send(.reply(_, let isGranted)) in effects { #expect(!isGranted, "only a person grants") }
        }
    }

    @Test(arguments: requests) func aRequestIsPutToThePersonAndAnsweredOnce(request: Request) throws {
        var consent = Consent(readLimit: 2)
        #expect(try consent.hear(.request(1, request)) == [.ask(request, number: 1)])
        #expect(try consent.hear(.request(1, request)) == Self.refusal)
        var declining = consent
        #expect([declining.answer(1, isYes: false), declining.answer(1, isYes: true)] == [false, false])
        #expect([consent.answer(1, isYes: true), consent.answer(1, isYes: true)] == [true, false])
    }

    @Test(arguments: requests) func whatIsImpossibleIsRefusedUnasked(request: Request) throws {
        var consent = Consent(allowsExport: false, readLimit: nil)
        let effects = try consent.receive(.request(1, request), given: Holdings(isInboxEmpty: false))
        #expect(effects == (request == .allowExport ? [.ask(request, number: 1)] : Self.refusal))
    }

    @Test(arguments: requests, [Message.exportAllowed(false), .readLimit(1)])
    func aTighterRuleVoidsTheOpenRequestsThatItConcerns(request: Request, tightening: Message) throws {
        var consent = Consent(readLimit: 2)
        try consent.hear(.request(1, request))
        try consent.hear(tightening)
        let place = try #require(Self.requests.firstIndex(of: request))
        let (isGranted, isConcerned) = (
            consent.answer(1, isYes: true), tightening == .readLimit(1) ? place > 3 : place < 3
        )
        #expect(isGranted != isConcerned)
    }

    @Test func onlyFourRequestsAreOpen() throws {
        var consent = Consent(readLimit: nil)
        for number: UInt32 in 2...5 {
            #expect(try consent.hear(.request(number, .mount)) == [.ask(.mount, number: number)])
        }
        #expect(try consent.hear(.request(1, .mount)) == Self.refusal)
        #expect(try consent.hear(.withdraw(1)) == [.noteWithdrawal(1)])
        #expect(try consent.hear(.withdraw(2)) == [.withdrawQuestions, .noteWithdrawal(2)])
    }

    @Test func exportComesOnOnlyAfterAYesAndEndsEarlierPermits() throws {
        var consent = Consent(readLimit: nil)
        let first = consent.exportTerm
        #expect(try consent.hear(.exportAllowed(false)) == [.exportTurned(on: false)])
        #expect(try consent.hear(.exportAllowed(true)).isEmpty && !consent.allowsExport)
        try consent.grant(.allowExport)
        var banned = consent
        #expect(try banned.hear(.exportAllowed(false)) + banned.hear(.exportAllowed(true)) == [])
        #expect(try consent.hear(.exportAllowed(true)) == [.exportTurned(on: true)])
        #expect(consent.allowsExport(in: consent.exportTerm) && !consent.allowsExport(in: first))
    }

    @Test func aRevivalNamesOnlyWhatIsRemovedNow() throws {
        var consent = Consent(readLimit: nil)
        #expect(
            try consent.hear(.request(1, .revive(ids(99...100) + ids(100...100)))) == [
                .ask(.revive(ids(100...100)), number: 1)
            ])
    }

    @Test(arguments: [Side.initiator, .responder]) func ofTwoRevivalsAtOnceTheInitiatorsGoesAhead(side: Side) throws {
        var consent = Consent(side: side, readLimit: nil)
        consent.beginRevival(of: ids(100...101))
        try consent.hear(.request(1, .revive(ids(101...102))))
        let yields = consent.answer(1, isYes: true)
        #expect(yields == (side == .responder) && consent.yieldedRevivals == (yields ? Set(ids(101...102)) : []))
    }

    @Test func onlyTheFirstReplyToAnOpenRequestCounts() throws {
        var consent = Consent(readLimit: nil)
        try consent.hear(.reply(1, isGranted: true))
        let number = consent.replies.expect()
        #expect(number == 1 && consent.replies.reply(to: number) == nil)
        for isGranted in [false, true] { try consent.hear(.reply(number, isGranted: isGranted)) }
        #expect(consent.replies.reply(to: number) == false)
    }
}
