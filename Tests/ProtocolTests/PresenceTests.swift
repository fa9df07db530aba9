import PairSafeProtocol
import Testing

struct PresenceTests {
    /// Tightened at time zero, by an echo that took no time.
    private func openSafe() throws -> Presence {
        var presence = Presence(now: .zero)
        _ = presence.heartbeat(at: .zero)
        try presence.receiveEcho(1, at: .zero)
        let isTight = presence.tighten(at: .zero)
        try #require(isTight)
        return presence
    }

    /// The millisecond at which presence is lost, if within a minute. `arrival` maps sending times to echoes' times.
    private func timeOfLoss(arrival: (Int) -> Int?) throws -> Int? {
        var presence = try openSafe()
        var echoes: [(number: UInt64, due: Int)] = []
        for time in stride(from: 0, to: 60_000, by: 10) {
            let now = Duration.milliseconds(time)
            if let number = presence.heartbeat(at: now), let due = arrival(time) { echoes.append((number, due)) }
            while let echo = echoes.first, echo.due <= time {
                try presence.receiveEcho(echoes.removeFirst().number, at: now)
            }
            if !presence.holds(at: now) { return time }
        }
        return nil
    }

    @Test func silenceLocksTwoSecondsAfterTheLastEchoedHeartbeatWasSent() throws {
        #expect(try timeOfLoss { $0 <= 10_000 ? $0 + 300 : nil } == 12_000)
    }

    @Test func aRoundTripMayTakeAlmostOneAndAHalfSeconds() throws {
        #expect(try timeOfLoss { $0 + 1490 } == nil)
        #expect(try timeOfLoss { $0 + 1500 } == 2000)
    }

    @Test(arguments: [600, 1000, 1400, 1900])
    func trickledEchoesKeepNothingOpen(gap: Int) throws {
        // The partner is gone after 2 s; the echoes up to then are held back and released one every `gap`.
        let loss = try #require(try timeOfLoss { $0 <= 2000 ? $0 / 500 * gap : nil })
        #expect(loss <= 4000)
    }

    @Test func nothingRevivesALostPresence() throws {
        var presence = try openSafe()
        _ = presence.heartbeat(at: .milliseconds(1900))
        try presence.receiveEcho(2, at: .seconds(2))
        let signs = [presence.holds(at: .seconds(2)), presence.holds(at: .zero), presence.tighten(at: .seconds(2))]
        #expect(signs == [false, false, false])
        #expect(presence.heartbeat(at: .seconds(3)) == nil)
    }

    @Test(arguments: [0, 1, 2, 3, 4, .max] as [UInt64])
    func anEchoThatIsStaleOrOfNothingIsRefused(number: UInt64) throws {
        var presence = try openSafe()
        for time in [500, 1000] { _ = presence.heartbeat(at: .milliseconds(time)) }
        try presence.receiveEcho(3, at: .seconds(1))
        #expect(throws: ProtocolError.outOfTurn) { try presence.receiveEcho(number, at: .seconds(1)) }
    }

    @Test func aPulseCountsFromItsSendingAndOnlyOnce() throws {
        var presence = try openSafe()
        let sent = [500, 1000].map { presence.pulse(at: .milliseconds($0)) }
        #expect(sent == [.heartbeat(1), .heartbeat(2)])
        for number: UInt64 in [0, 3, .max] { _ = presence.receive(.echo(number), at: .milliseconds(1800)) }
        #expect(presence.deadline == .seconds(2))
        for number: UInt64 in [2, 1, 2] { _ = presence.receive(.echo(number), at: .milliseconds(1900)) }
        #expect(presence.deadline == .seconds(3))
    }

    @Test func aPulseIsEchoedOnceAndProvesNothing() throws {
        var presence = try openSafe()
        let answers = [2, 2, 1, 3].map { presence.receive(.heartbeat($0), at: .seconds(1)) }
        #expect(answers == [.echo(2), nil, nil, .echo(3)])
        #expect(presence.deadline == .seconds(2))
    }

    @Test func aLostPresenceNeitherTakesNorAnswersPulses() throws {
        var presence = try openSafe()
        _ = presence.pulse(at: .milliseconds(1900))
        _ = presence.receive(.echo(1), at: .seconds(2))
        let sent = [presence.receive(.heartbeat(1), at: .seconds(2)), presence.pulse(at: .seconds(3))]
        #expect(sent == [nil, nil] && presence.isLost)
    }

    @Test func openingWaitsForARecentEcho() throws {
        var presence = Presence(now: .zero)
        _ = presence.heartbeat(at: .zero)
        #expect(presence.tighten(at: .zero) == false)
        try presence.receiveEcho(1, at: .milliseconds(1500))
        #expect(presence.tighten(at: .milliseconds(1500)) == false)
        #expect(presence.deadline == .seconds(15))
    }

    @Test func theOtherSidesOwnFramesProveNothing() throws {
        var channel = Channel(now: .zero)
        channel.presence = try openSafe()
        for frame in [Frame.heartbeat(1), .trust, .data([0])] { try channel.receive(frame, at: .seconds(1)) }
        #expect(channel.presence.deadline == .seconds(2))
    }
}
