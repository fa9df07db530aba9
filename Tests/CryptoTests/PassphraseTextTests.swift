import PairSafeCrypto
import TestSupport
import Testing

struct PassphraseTextTests {
    private static let composed = "caf\u{e9} \u{1f511}"
    private static let decomposed = "cafe\u{301} \u{1f511}"

    private func normalise(_ bytes: some Sequence<UInt8>) throws -> [UInt8] {
        try Array(bytes).withUnsafeBytes { try PassphraseText.normalise($0).exposed }
    }

    @Test(arguments: [composed, decomposed], ["", "\n", "\r\n", "\r", "\n\n"])
    func everyWayOfSavingGivesTheSameBytes(text: String, ending: String) throws {
        let marked = "\u{feff}" + text + ending
        let forms: [[UInt8]] = [
            Array((text + ending).utf8),
            Array(marked.utf8),
            marked.utf16.map(\.littleEndian).withUnsafeBytes { Array($0) },
            marked.utf16.map(\.bigEndian).withUnsafeBytes { Array($0) },
        ]
        for form in forms { #expect(try normalise(form) == Array(Self.composed.utf8)) }
    }

    @Test(arguments: [" a b", "a b ", "\ta b\t", "\n a b \r\n"])
    func blanksAtBothEndsAreDropped(text: String) throws { #expect(try normalise(text.utf8) == Array("a b".utf8)) }

    @Test(arguments: ["\u{a0}a", "a  b", "A\tb", "\u{fb01}"])
    func otherSpacesCaseAndLigaturesCount(text: String) throws { #expect(try normalise(text.utf8) == Array(text.utf8)) }

    private static let refusals: [([UInt8], PassphraseText.Fault)] = [
        ([], .empty), ([0x0d, 0x0a], .empty), ([0xef, 0xbb, 0xbf], .empty), ([0xff, 0xfe], .empty),
        ([0x20, 0x09], .empty), ([0x61, 0x0a, 0x62], .severalLines),
        ([0x63, 0xe9], .notText), ([0x61, 0x00, 0x62, 0x00], .notText),
        ([0xff, 0xfe, 0x61], .notText), ([0xff, 0xfe, 0x3d, 0xd8], .notText),
    ]

    @Test(arguments: refusals)
    func whatIsNotOneLineOfTextIsRefused(bytes: [UInt8], fault: PassphraseText.Fault) {
        #expect(throws: fault) { try normalise(bytes) }
    }

    @Test func theLimitAppliesAfterComposing() throws {
        #expect(try normalise(String(repeating: "e\u{301}", count: 512).utf8).count == 1024)
        for count in [1025, 100_000] {
            #expect(throws: PassphraseText.Fault.tooLong) { try normalise(repeatElement(0x61, count: count)) }
        }
    }
}
