import PairSafeCrypto
import TestSupport
import Testing

@testable import PairSafeProtocol

/// A real visit between a released program and the second implementation, which dialled with a key of all ones.
struct RecordedVisitTests {
    @Test(arguments: ["1", "2", "3", "4"]) func everyByteOfBothSidesIsStillUnderstood(version: String) throws {
        let recording = try Vector.sample("\(version)/visit")
        let (program, peer) = (try recording["program"], try recording["peer"])
        let ones = [UInt8](repeating: 1, count: 32)
        let instance = version >= "3" ? ones.prefix(10) + Array("psafe+".utf8) : ones
        var handshake = Handshake(
            role: .initiator, hello: Hello(intent: .meet, instance: InstanceName(prefixOf: instance)),
            key: AgreementKey(Key(Secret(ones))), negotiation: Negotiation(features: [], seed: Secret(ones)))
        let opening = try #require(handshake.opening)
        var reply: [UInt8] = []
        while case let missing = try handshake.bytesMissing(from: reply), missing > 0 {
            reply = Array(program.prefix(reply.count + missing))
        }
        let answer = try handshake.receive(reply)
        let (said, session) = (opening + (try #require(answer.reply)), try #require(answer.session))
        #expect(peer.starts(with: said))

        for (frames, key) in [
            (program.dropFirst(reply.count), session.receivingKey),
            (peer.dropFirst(said.count), session.sendingKey),
        ] {
            let types = try messages(in: frames, key: key).map { $0.bytes[0] }
            // proofs, greeting, agenda, stored, holding, half, stored, ready, compare
            #expect(types.starts(with: [0x10, 0x11, 0x20, 0x03, 0x23, 0x24, 0x03, 0x04, 0x30]))
        }
    }

    private func messages(in frames: ArraySlice<UInt8>, key: ChannelKey) throws -> [Message] {
        var (rest, cipher, stream) = (frames, FrameCipher(key: key), ArraySlice<UInt8>())
        while !rest.isEmpty {
            let header = Array(rest.prefix(FrameCipher.headerSize))
            let sealed = rest.dropFirst(header.count).prefix(
                try FrameCipher.sealedSize(header: header, allowance: .trusted))
            if case .data(let bytes) = try cipher.open(header: header, sealed: sealed) { stream += bytes }
            rest = rest.dropFirst(header.count + sealed.count)
        }
        var messages: [Message] = []
        while !stream.isEmpty {
            let bytes = stream.prefix(4 + stream.prefix(4).reduce(0) { $0 << 8 | Int($1) })
            messages.append(try Message(parsing: bytes.dropFirst(4)))
            #expect(messages.last?.encoded == Array(bytes))
            stream = stream.dropFirst(bytes.count)
        }
        return messages
    }
}
