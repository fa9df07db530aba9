import Foundation
import TestSupport
import Testing

@testable import PairSafeCommand

struct ScriptSourceTests {
    private func read(_ file: [UInt8], seed: Int) -> [UInt8] {
        var (random, source, rest, text) = (SeededRandom(seed: seed), ScriptSource(), file[...], [UInt8]())
        while !rest.isEmpty {
            let piece = rest.prefix(random.number(1...5))
            text += source.decode(Array(piece))
            rest = rest.dropFirst(piece.count)
        }
        return text + source.rest
    }

    @Test(arguments: [String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian], 1...20)
    func aMarkedScriptReadsAlikeHoweverItIsCut(encoding: String.Encoding, seed: Int) throws {
        let script = "\u{feff}add 'café 上🙂'\r\nls"
        #expect(read(Array(try #require(script.data(using: encoding))), seed: seed) == Array(script.utf8))
    }

    @Test(arguments: [[], [0xef, 0xbb, 0xbf]] as [[UInt8]], 1...20) func pathsKeepTheirBytes(
        mark: [UInt8], seed: Int
    ) {
        var random = SeededRandom(seed: seed)
        let script = mark + "rm ".utf8 + random.bytes(40)
        #expect(read(script, seed: seed) == script)
    }

    @Test func aLoneLineFeedIsNotKeptWaiting() {
        var source = ScriptSource()
        #expect(source.decode([0x0a]) == [0x0a])
    }

    @Test(arguments: [0x0a, 0x20, 0x2a] as [UInt8]) func aLoneSurrogateSpellsNothing(lowByte: UInt8) {
        #expect(read([0xff, 0xfe, 0x61, 0, lowByte, 0xdc, 0x62, 0], seed: 1) == Array("\u{feff}a\u{fffd}b".utf8))
    }

    @Test func aBrokenCharacterSpoilsOnlyItsLine() {
        let lines = read([0xff, 0xfe, 0x61, 0, 0x3d, 0xd8, 0x0a, 0, 0x62, 0, 0x0a, 0, 0x63], seed: 1).split(
            separator: 0x0a)
        #expect(lines.count == 3 && lines[0] != [0xef, 0xbb, 0xbf, 0x61] && lines[1] == [0x62])
    }
}
