import PairSafeProtocol
import Testing

struct NearbyTests {
    /// `answer` gives the round trip and hop limit of the response to each challenge, if one comes.
    private func verdict(_ answer: (_ index: Int) -> (Duration, Int?)?) -> (verdict: NearbyCheck.Verdict, at: Duration)
    {
        var (check, now, sent) = (NearbyCheck(now: .zero), Duration.zero, 0)
        var travelling: [(at: Duration, number: UInt64, hopLimit: Int?)] = []
        while true {
            if case .challenge(let number) = check.challenge(at: now) {
                if let (trip, hopLimit) = answer(sent) { travelling.append((now + trip, number, hopLimit)) }
                sent += 1
            }
            for response in travelling where response.at == now {
                check.receiveResponse(response.number, hopLimit: response.hopLimit, at: now)
            }
            // A guess, sent ahead of the challenge.
            check.receiveResponse(UInt64(sent), hopLimit: 255, at: now)
            if let verdict = check.verdict(at: now) { return (verdict, now) }
            now += .milliseconds(1)
        }
    }

    @Test func theQuickestResponseDecides() {
        #expect(verdict { _ in (.milliseconds(10), 255) } == (.near, .milliseconds(10)))
        #expect(verdict { (.milliseconds($0 == 39 ? 3 : 200), 255) }.verdict == .near)
        #expect(verdict { (.milliseconds(11 + $0), 255) } == (.slow(quickest: .milliseconds(11)), .seconds(1)))
        #expect(verdict { _ in nil }.verdict == .unanswered)
    }

    @Test(arguments: [254, 64, nil]) func aQuickResponseThroughARouterDoesNotPass(hopLimit: Int?) {
        #expect(verdict { _ in (.milliseconds(1), hopLimit) }.verdict == .routed)
    }

    @Test func oneTurnsTheRuleOnAndOnlyAFreshYesTurnsItOff() throws {
        var consent = Consent(side: .initiator, allowsExport: true, reads: nil, nearby: NearbyRule(isOn: false))
        #expect(try consent.hear(.nearby(true)) == [.nearbyTurned(on: true)])
        #expect(try consent.hear(.nearby(false)) == [])
        try consent.grant(.endNearby)
        consent.nearby?.turnOn()
        #expect(try consent.hear(.nearby(false)) == [])
        try consent.hear(.request(1, .endNearby))
        consent.nearby?.turnOn()
        #expect(consent.answer(1, isYes: true) == false)
        try consent.grant(.endNearby)
        #expect(try consent.hear(.nearby(false)) == [.nearbyTurned(on: false)])
    }
}
