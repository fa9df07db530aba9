import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct PulseTests {
    let pulses: [Pulse] = [.heartbeat(1), .echo(258)]
    let sessions: Sessions
    let datagrams: [[UInt8]]

    init() throws {
        sessions = try Sessions.fromVectors()
        datagrams = try Vector.own("channel").list("pulses").map { try $0["datagram"] }
    }

    @Test func pulsesMatchTheVectors() {
        #expect(pulses.map(PulseCipher(key: sessions.ana.sendingKey).seal) == datagrams)
        #expect(datagrams.map(PulseCipher(key: sessions.ben.receivingKey).open) == pulses)
    }

    @Test func aReflectedPulseIsIgnored() {
        #expect(datagrams.map(PulseCipher(key: sessions.ana.receivingKey).open) == [nil, nil])
    }

    @Test func anAlteredDatagramIsIgnoredAndSpoilsNoLaterOne() {
        let (ben, good) = (PulseCipher(key: sessions.ben.receivingKey), datagrams[0])
        let turnedIntoAnEcho = [0, 0, 0, 2] + good.dropFirst(4)
        let altered = good.indices.flatMap { [good.flipped(at: $0), Array(good[..<$0])] }
        for wrong in altered + [good + [0], turnedIntoAnEcho] { #expect(ben.open(wrong) == nil) }
        #expect(ben.open(good) == .heartbeat(1))
    }

    @Test(arguments: [0, 5] as [UInt8]) func anAuthenticDatagramOfAnotherKindIsIgnored(kind: UInt8) {
        let nonce = [0, 0, 0, kind] + [UInt8](repeating: 0, count: 8)
        let tag = Cipher(.chaCha20Poly1305, key: sessions.ana.sendingKey).seal([], nonce: nonce)
        #expect(PulseCipher(key: sessions.ben.receivingKey).open(nonce + tag) == nil)
    }
}
