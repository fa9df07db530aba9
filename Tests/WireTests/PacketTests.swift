import TestSupport
import Testing

@testable import PairSafeWire

@Suite struct PacketTests {
    private func bytes(of packet: some Packet) -> [UInt8] {
        Packets.sealed(packet).withBytes { Array($0.dropFirst(8)) }
    }
    private func opened(_ bytes: [UInt8]) -> (any Packet)? {
        Packets.opened(bytes.withUnsafeBytes(Parcel.init(copying:)))
    }

    private func form(seed: Int) -> Form {
        var (random, pixels) = (SeededRandom(seed: seed), Pixels())
        (pixels.width, pixels.height, pixels.bytes) = (
            seed, 2, random.bytes(seed * 6).withUnsafeBytes(Parcel.init(copying:))
        )
        return Form(
            String(decoding: random.bytes(seed), as: UTF8.self), style: .guarded,
            figures: [.init(pixels, caption: "é"), .init()],
            fields: [.init(.secret, "PIN")], buttons: Array(repeating: .init(.held, "a"), count: seed % 4))
    }

    @Test(arguments: 1...20) func aPacketReadsBackAndACutOneIsRefused(seed: Int) throws {
        let whole = bytes(of: form(seed: seed))
        let read = try #require(opened(whole) as? Form)
        #expect(bytes(of: read) == whole && read.figures[0].pixels?.width == seed)
        #expect(whole.indices.allSatisfy { opened(Array(whole[..<$0])) == nil } && opened(whole + [0]) == nil)
    }

    @Test(arguments: 1...20) func pixelsNeverClaimMoreThanTheyHave(seed: Int) {
        var (random, whole) = (SeededRandom(seed: seed), bytes(of: form(seed: seed)))
        for _ in 0..<200 {
            let place = Int.random(in: whole.indices, using: &random)
            let before = exchange(&whole[place], with: random.bytes(1)[0])
            let pictures = (opened(whole) as? Form)?.figures.compactMap(\.pixels) ?? []
            #expect(pictures.allSatisfy { $0.bytes.bytes.count == $0.width * $0.height * 3 })
            whole[place] = before
        }
    }

    @Test func aValueIsNeverTakenForAPattern() {
        #expect(Translation.fill("%s and %s, 5 %", with: ["%s", "b"]) == "%s and b, 5 %")
        #expect(Translation.fill("%2$s vor %1$s, %9$s", with: ["a", "b"]) == "b vor a, %9$s")
    }
}
