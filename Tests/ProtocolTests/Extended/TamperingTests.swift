import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

/// Someone between two machines, who changes what the extended handshake adds.
struct TamperingTests {
    private static let markRange = (Hello.size - 6)..<Hello.size

    private func words(_ ana: Session, _ ben: Session) throws -> [[String]?] {
        let sides = try converse(
            WordsExchange(session: ana, nonce: sha256([1])), WordsExchange(session: ben, nonce: sha256([2])))
        return [ana.words ?? sides.ana.outcome, ben.words ?? sides.ben.outcome]
    }

    /// True if the two end with one key or the same words. Each reads only as much as it expects, as from a stream.
    private func meet(_ protection: Protection, changing change: (_ number: Int, [UInt8]) -> [UInt8]) throws -> Bool {
        var sides = [Handshake.offering(protection, as: .initiator), .offering(protection, as: .responder)]
        var (sent, sessions) = (sides[0].opening, [Session]())
        for (number, receiver) in [1, 0, 1].enumerated() {
            let (stream, side) = (change(number, try #require(sent)), sides[receiver])
            var count = 0
            while let missing = try? side.bytesMissing(from: Array(stream.prefix(count))), missing > 0,
                count < stream.count
            {
                count += missing
            }
            guard let answer = try? sides[receiver].receive(Array(stream.prefix(count))) else { return false }
            sent = answer.reply
            if let session = answer.session { sessions.append(session) }
        }
        let shown = try words(sessions[0], sessions[1])
        return sessions[0].sendingKey.exposed == sessions[1].receivingKey.exposed || shown[0] == shown[1]
    }

    @Test(arguments: Protection.testable.dropFirst(), 0..<3)
    func alteringOrStrippingAnyAddedByteEndsInOtherWordsOrNoMeeting(protection: Protection, message: Int) throws {
        #expect(try meet(protection) { $1 })
        let (size, fixed) = (try Sessions(protection).messages[message].count, [59, 59, 32][message])
        let added = (message < 2 ? Array(Self.markRange) : []) + Array(fixed..<size)
        let unnoticed = try added.filter { index in
            try meet(protection) { $0 == message ? $1.flipped(at: index) : $1 }
                || meet(protection) { $0 == message ? $1[..<index] + Array($1[(index + 1)...]) : $1 }
        }
        #expect(added.count >= 6 && unnoticed.isEmpty)
    }

    @Test(arguments: Protection.testable.dropFirst()) func strippingBothMarksIsNoWayBack(protection: Protection) throws
    {
        #expect(try !meet(protection) { $0 < 2 ? $1.flipped(at: Self.markRange.lowerBound) : $1 })
    }

    @Test(.enabled(if: MLKEM.isAvailable, "needs ML-KEM")) func strippingMLKEMFromBothListsIsNoWayBack() throws {
        let without = Addition([.nearby: []]).bytes
        #expect(try !meet(.hybrid) { $0 == 0 ? $1 : $1.prefix($0 == 1 ? 59 : 32) + without })
    }

    /// Mallory dials Ben, and tries ciphertexts until the first word that she foresees is the one on Ana's screen.
    /// Returns whether Ben then shows it.
    private func searchForWord(knowingBensNonce: Bool) throws -> Bool {
        let (target, ownNonce, guess) = (try #require(Sessions().ana.words)[0], randomBytes(32), randomBytes(32))
        let mallory = Handshake.offering(.hybrid, as: .initiator)
        var ben = Handshake.offering(.hybrid, as: .responder)
        let reply = try #require(try ben.receive(mallory.opening ?? []).reply)
        while true {
            var attempt = mallory
            let (reveal, tried) = try attempt.receive(reply)
            let exchange = WordsExchange(session: try #require(tried), nonce: ownNonce)
            guard try tell(exchange, [.wordsNonce(guess)]).outcome?[0] == target else { continue }
            let session = try #require(try ben.receive(reveal ?? []).session)
            #expect(session.words == nil)
            let bens = WordsExchange(session: session, nonce: knowingBensNonce ? guess : randomBytes(32))
            return try converse(exchange, bens).ben.outcome?[0] == target
        }
    }

    /// The search works on words that follow from the handshake. By chance, four hits come once in eight million runs.
    @Test(.enabled(if: MLKEM.isAvailable, "needs ML-KEM")) func searchingCiphertextsForWordsGainsNothing() throws {
        #expect(try searchForWord(knowingBensNonce: true))
        #expect(try (0..<12).count { _ in try searchForWord(knowingBensNonce: false) } < 4)
    }
}
