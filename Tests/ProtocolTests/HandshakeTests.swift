import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct HandshakeTests {
    @Test func bothEndsMatchTheVectors() throws {
        let (vector, sessions) = try (Vector.own("handshake"), Sessions.fromVectors())
        #expect(try sessions.messages == [vector["first_message"], vector["second_message"], vector["third_message"]])
        for session in [sessions.ana, sessions.ben] {
            #expect(try session.transcript == vector["transcript_hash"])
            #expect(try session.words == vector.texts("words"))
            #expect(try session.sendingKey.exposed == vector["\(session.role)_key"])
            #expect(try session.receivingKey.exposed == vector["\(session.role.other)_key"])
            #expect(try session.carryKey.exposed == vector["carry_key"])
            #expect(try session.newSafeID.bytes == vector["new_safe_id"])
        }
    }

    @Test(arguments: 0..<20) func aManInTheMiddleGetsDifferentWords(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let hellos = [
            Role.initiator: Hello(intent: .pair, instance: random.id()),
            .responder: Hello(intent: .pair, instance: random.id()),
        ]
        func end(_ role: Role) throws -> Handshake {
            Handshake(role: role, hello: try #require(hellos[role]), key: AgreementKey(Key(Secret(random.bytes(32)))))
        }
        let withAna = try Sessions(initiator: end(.initiator), responder: end(.responder))
        let withBen = try Sessions(initiator: end(.initiator), responder: end(.responder))
        #expect(withAna.ana.words != withBen.ben.words)
    }

    @Test func aHelloAlteredOnTheWayChangesTheKeys() throws {
        var (ana, ben) = (Handshake.fresh(.initiator), Handshake.fresh(.responder))
        let second = try ben.receive(#require(ana.opening).flipped(at: Hello.size - 1)).reply
        let reveal = try ana.receive(#require(second))
        let end = try ben.receive(#require(reveal.reply))
        #expect(try #require(reveal.session).sendingKey.exposed != #require(end.session).receivingKey.exposed)
    }

    @Test func aBrokenCommitmentGetsNoSecondTry() throws {
        let key = AgreementKey()
        var ben = Handshake.fresh(.responder)
        _ = try ben.receive(#require(Handshake.fresh(.initiator, key: key).opening))
        #expect(throws: ProtocolError.brokenCommitment) { try ben.receive(AgreementKey().publicKey.bytes) }
        #expect(throws: ProtocolError.outOfTurn) { try ben.receive(key.publicKey.bytes) }
    }

    @Test func aZeroKeyOrOurOwnIsRefused() throws {
        let (key, hello) = (AgreementKey(), Hello(intent: .pair, instance: .random()).bytes)
        for weak in [key.publicKey.bytes, [UInt8](repeating: 0, count: 32)] {
            var (ana, ben) = (Handshake.fresh(.initiator, key: key), Handshake.fresh(.responder, key: key))
            #expect(throws: ProtocolError.weakKey) { try ana.receive(hello + weak) }
            _ = try ben.receive(hello + sha256(weak))
            #expect(throws: ProtocolError.weakKey) { try ben.receive(weak) }
        }
    }

    @Test func aReflectedHelloIsRefused() throws {
        var ana = Handshake.fresh(.initiator)
        let opening = try #require(ana.opening)
        #expect(throws: ProtocolError.otherIntent) { try ana.receive(opening) }
    }

    @Test func onlyMatchingIntentsConnect() {
        let intents: [Intent] = [.pair, .meet, .sendMove, .receiveMove]
        let connected = intents.map { own in
            intents.filter {
                (try? Sessions(initiator: .fresh(.initiator, intent: own), responder: .fresh(.responder, intent: $0)))
                    != nil
            }
        }
        #expect(connected == [[.pair], [.meet], [.receiveMove], [.sendMove]])
    }

    @Test func anotherVersionIsNamedAndNoiseIsNot() {
        var (first, second) = (Handshake.fresh(.responder), Handshake.fresh(.responder))
        #expect(throws: ProtocolError.otherVersion(258)) { try first.receive(Hello.magic + [1, 2]) }
        #expect(throws: ProtocolError.notPairSafe) { try second.receive(Array("GET / HTTP/1.1\r\n".utf8)) }
    }

    @Test func everyStateRefusesEveryWrongLengthFinally() throws {
        let (ana, ben) = (Handshake.fresh(.initiator), Handshake.fresh(.responder))
        let messages = try Sessions(initiator: ana, responder: ben).messages
        var committed = ben
        _ = try committed.receive(messages[0])
        for (state, message) in zip([ben, ana, committed], messages) {
            for wrong in message.indices.map({ Array(message[..<$0]) }) + [message + [0]] {
                var handshake = state
                #expect(throws: ProtocolError.self) { try handshake.receive(wrong) }
                #expect(throws: ProtocolError.outOfTurn) { try handshake.receive(message) }
            }
        }
    }
}
