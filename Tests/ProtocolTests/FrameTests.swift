import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

extension FrameCipher {
    fileprivate mutating func open(_ bytes: [UInt8]) throws -> Frame {
        try open(header: Array(bytes.prefix(Self.headerSize)), sealed: bytes.dropFirst(Self.headerSize))
    }
}

struct FrameTests {
    let frames: [Frame] = [.heartbeat(1), .echo(1), .credit(70), .trust, .data(Message.stored.encoded[...]), .leave]
    let sessions: Sessions
    let sealed: [[UInt8]]

    init() throws {
        sessions = try Sessions.fromVectors()
        sealed = try Vector.own("channel").list("frames").map { try $0["sealed"] }
    }

    @Test func framesMatchTheVectors() throws {
        var (ana, ben) = (FrameCipher(key: sessions.ana.sendingKey), FrameCipher(key: sessions.ben.receivingKey))
        var output: [UInt8] = []
        for frame in frames { ana.seal(frame, onto: &output) }
        #expect(output == sealed.flatMap { $0 })
        #expect(try sealed.map { try ben.open($0) } == frames)
    }

    @Test(arguments: [("replayed", 0), ("reordered", 2)])
    func aFrameOutOfItsPlaceEndsTheChannel(kind: String, index: Int) throws {
        var ben = FrameCipher(key: sessions.ben.receivingKey)
        _ = try ben.open(sealed[0])
        #expect(throws: ProtocolError.notAuthentic) { try ben.open(sealed[index]) }
        expectClosed(&ben)
    }

    @Test func aReflectedFrameIsRefused() {
        var ana = FrameCipher(key: sessions.ana.receivingKey)
        #expect(throws: ProtocolError.notAuthentic) { try ana.open(sealed[0]) }
    }

    @Test func anAlteredOrCutFrameEndsTheChannel() {
        for index in sealed[0].indices {
            for wrong in [sealed[0].flipped(at: index), Array(sealed[0][..<index])] {
                var ben = FrameCipher(key: sessions.ben.receivingKey)
                #expect(throws: ProtocolError.notAuthentic) { try ben.open(wrong) }
                expectClosed(&ben)
            }
        }
    }

    @Test(arguments: [(Allowance.stranger, 4096), (.trusted, 131_072)])
    func aLengthIsJudgedBeforeAnythingIsRead(allowance: Allowance, limit: Int) throws {
        func size(_ count: Int) throws -> Int {
            try FrameCipher.sealedSize(header: ByteWriter.build { $0.integer(UInt32(count)) }, allowance: allowance)
        }
        #expect(try size(limit) == limit + 16)
        for count in [limit + 1, Int(UInt32.max)] { #expect(throws: ProtocolError.oversize) { try size(count) } }
    }

    @Test(arguments: [[], [0], [1, 0], [4, 0], [5, 0], [6], [7, 0], [8]] as [[UInt8]])
    func aMalformedFrameIsRefused(plaintext: [UInt8]) {
        #expect(throws: ProtocolError.malformed) { try Frame(parsing: plaintext) }
    }

    private func expectClosed(_ cipher: inout FrameCipher) {
        for frame in sealed.dropFirst() + sealed {
            #expect(throws: ProtocolError.notAuthentic) { try cipher.open(frame) }
        }
    }
}
