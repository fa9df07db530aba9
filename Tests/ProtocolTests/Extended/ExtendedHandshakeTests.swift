import PairSafeCrypto
import TestSupport
import Testing

@testable import PairSafeProtocol

struct ExtendedHandshakeTests {
    private let vector: Vector
    private let classical: Vector

    init() throws { (vector, classical) = try (Vector.own("extended"), Vector.own("handshake")) }

    private func handshake(_ role: Role, _ protection: Protection) throws -> Handshake {
        try Handshake(
            role: role, hello: Hello(intent: .meet, instance: vector.id("\(role)_instance")),
            key: AgreementKey(classical.key("\(role)_secret")),
            negotiation: Negotiation(
                features: protection == .hybrid ? [.mlKEM, .nearby] : [.nearby], seed: vector.secret("ml_kem_seed")))
    }

    /// As Ben, since Ana's ciphertext is random.
    @Test(arguments: Protection.testable.dropFirst()) func theResponderMatchesTheVectors(protection: Protection) throws
    {
        let (form, keys) = (protection == .hybrid ? "hybrid" : "plain", try Vector.own("keys"))
        var ben = try handshake(.responder, protection)
        #expect(try ben.receive(vector["\(form)_first_message"]).reply == vector["\(form)_second_message"])
        let session = try #require(try ben.receive(vector["\(form)_third_message"]).session)
        #expect(try session.transcript == vector["\(form)_transcript_hash"])
        #expect(try session.sendingKey.exposed == vector["\(form)_responder_key"])
        #expect(try session.receivingKey.exposed == vector["\(form)_initiator_key"])
        #expect(try session.carryKey.exposed == vector["\(form)_carry_key"])

        let identity = (try keys.key("ben_root") as RootSecret).identityKey
        let link = try PartnerLink(own: identity, partner: (keys.key("ana_root") as RootSecret).identityKey.publicKey)
        for role in [Role.initiator, .responder] {
            #expect(try session.proof(of: link, by: role, identity: identity) == vector["\(form)_\(role)_proof"])
        }
        session.bindCarryKey(to: [link, link])
        #expect(try session.carryKey.exposed == vector["\(form)_linked_carry_key"])
    }

    @Test func theInitiatorAndChallengesMatchTheVectors() throws {
        let sessions = try Sessions(
            initiator: handshake(.initiator, .extended), responder: handshake(.responder, .extended))
        #expect(try sessions.messages == ["first", "second", "third"].map { try vector["plain_\($0)_message"] })
        let number = UInt64(try vector.number("challenge_number"))
        #expect(try PulseCipher(key: sessions.ana.sendingKey).seal(.challenge(number)) == vector["challenge"])
        #expect(try PulseCipher(key: sessions.ana.receivingKey).open(vector["response"]) == .response(number))
    }

    @Test(arguments: Protection.testable, Protection.testable)
    func twoMachinesMeetAtTheLowerOfTheirOffers(anas: Protection, bens: Protection) throws {
        let sessions = try Sessions(
            initiator: .offering(anas, as: .initiator), responder: .offering(bens, as: .responder))
        let lower = min(anas, bens)
        #expect([sessions.ana.protection, sessions.ben.protection] == [lower, lower])
        #expect(sessions.ana.sendingKey.exposed == sessions.ben.receivingKey.exposed)
        #expect(sessions.ana.features == sessions.ben.features)
        #expect(sessions.ana.features.contains(.nearby) == (lower > .classical))
        #expect(sessions.ana.peerHasMLKEM == (bens == .hybrid && lower > .classical))
        #expect((sessions.messages.map(\.count) == [59, 59, 32]) == (lower == .classical))
    }

    @Test func aFeatureOfTheFutureIsPassedOverAndStillInTheTranscript() throws {
        let transcripts = try [[0, 1, 7], [0, 1, 8]].map { (value: [UInt8]) in
            var ana = try handshake(.initiator, .extended)
            let list = [0, 2, 0, 2, 0, 0, 0x7f, 0xff] + value
            let reply =
                try vector["plain_second_message"].prefix(Handshake.openingSize) + [0, UInt8(list.count)] + list
            let session = try #require(try ana.receive(Array(reply)).session)
            #expect(session.features == [.nearby])
            return session.transcript
        }
        #expect(transcripts[0] != transcripts[1])
    }

    @Test(arguments: Protection.testable) func aReaderTakesEachMessageAndNoByteMore(protection: Protection) throws {
        let (ana, ben) = (
            Handshake.offering(protection, as: .initiator), Handshake.offering(protection, as: .responder)
        )
        let messages = try Sessions(initiator: ana, responder: ben).messages
        var committed = ben
        _ = try committed.receive(messages[0])
        for (state, message) in zip([ben, ana, committed], messages) {
            var (count, stream) = (0, message + [UInt8](repeating: 0xff, count: 9000))
            while case let missing = try state.bytesMissing(from: Array(stream.prefix(count))), missing > 0 {
                count += missing
            }
            #expect(count == message.count)
            stream = message + [0]
            for wrong in [stream, Array(message.dropLast())] {
                var copy = state
                #expect(throws: ProtocolError.malformed) { try copy.receive(wrong) }
            }
        }
    }

    @Test(arguments: 0..<50) func anAdditionSurvivesARoundTripAndNoCut(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        var values: [Feature: [UInt8]] = random.flag() ? [.nearby: []] : [:]
        if random.flag() { values[.mlKEM] = random.bytes(random.number(0...200)) }
        let addition = Addition(values)
        #expect(try Addition(parsing: addition.bytes[...]) == addition)
        for count in addition.bytes.indices {
            #expect(throws: ProtocolError.malformed) { try Addition(parsing: addition.bytes[..<count]) }
        }
    }

    @Test(
        arguments: [[0, 2, 0, 2, 0, 0, 0, 2, 0, 0], [0, 2, 0, 2, 0, 0, 0, 1, 0, 0], [0, 1, 0, 2, 0, 1, 9]] as [[UInt8]])
    func aRepeatedUnsortedOrOverfullFeatureIsRefused(list: [UInt8]) {
        #expect(throws: ProtocolError.malformed) { try Addition(parsing: ([0, UInt8(list.count)] + list)[...]) }
    }

    @Test(.enabled(if: MLKEM.isAvailable, "needs ML-KEM"), arguments: [0, 1183, 1184])
    func aBadEncapsulationKeyIsRefused(size: Int) throws {
        var ana = try handshake(.initiator, .hybrid)
        let addition = Addition([.mlKEM: [UInt8](repeating: 0xff, count: size)])
        let reply = try vector["hybrid_second_message"].prefix(Handshake.openingSize) + addition.bytes
        #expect(throws: ProtocolError.weakKey) { try ana.receive(Array(reply)) }
    }
}
