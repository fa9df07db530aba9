import PairSafeCrypto
import TestSupport
import Testing

private func transcribed(_ bytes: [UInt8]) throws -> Transcription {
    try bytes.withUnsafeBytes { try Transcription($0) }
}

private func transcribed(_ text: String) throws -> Transcription { try transcribed(Array(text.utf8)) }

@Suite struct RecoveryCodeTests {
    private let code: Secret
    private let text: String
    private let cards: [String]

    init() throws {
        let vector = try Vector.own("backup")
        (code, text, cards) = (
            try vector.secret("code"), try vector.text("code text"), try vector.texts("cards, 3 of 5")
        )
    }

    @Test func theCodeAndItsCardsMatchTheVector() throws {
        #expect(Spelling.text(ofCode: code) == text)
        let shares = try transcribed(cards.joined(separator: "\n")).shares
        #expect(shares.map(\.text) == cards)
        #expect(Share.join([shares[4], shares[0], shares[2]]).equals(code))
    }

    @Test func anyEnoughCardsGiveTheCodeAndFewerDoNot() throws {
        for total in 2...Share.mostCards {
            for needed in 2...total {
                let code = Secret(randomByteCount: RecoveryKey.codeSize)
                let shares = try transcribed(Share.split(code, needed: needed, of: total).map(\.text).joined()).shares
                for choice in 1..<(1 << total) {
                    let chosen = shares.filter { choice >> ($0.number - 1) & 1 == 1 }
                    #expect(Share.join(chosen).equals(code) == (choice.nonzeroBitCount >= needed))
                }
            }
        }
    }

    @Test func caseSpacingLookalikesAndSurroundingsDoNotMatter() throws {
        func retyped(_ text: String) -> [[UInt8]] {
            let bare = text.filter { $0 != "-" }
            let forms = [
                text.lowercased(), bare, bare.map(String.init).joined(separator: " "),
                String(text.map { $0 == "0" ? "o" : $0 == "1" ? "l" : $0 }),
                String(text.map { $0 == "-" ? "\u{2013}" : $0 }), String(text.map { $0 == "-" ? "\r\n" : $0 }),
                "\u{feff}From Ana, 2026:\u{a0}\"\(text)\" (keep it dry)\n",
            ]
            return forms.map { Array($0.utf8) } + [[0xff, 0xfe] + text.utf8.flatMap { [$0, 0] }]
        }
        for form in retyped(text) { #expect(try transcribed(form).code?.equals(code) == true) }
        for form in retyped(cards[1]) {
            let found = try transcribed(form)
            #expect(found.shares.map(\.text) == [cards[1]] && found.typos.isEmpty && found.code == nil)
        }
    }

    @Test func everyWrongOrMissingCharacterIsNoticed() throws {
        for (original, number) in [(text, nil), (cards[3], 4)] {
            for (place, index) in original.indices.enumerated() where original[index] != "-" {
                for replacement in [original[index] == "X" ? "Y" : "X", "U", ""] {
                    let found = try transcribed(
                        "\n" + original[..<index] + replacement + original[index...].dropFirst())
                    #expect(found.code == nil && found.shares.isEmpty)
                    #expect(found.typos.map(\.line) == [2])
                    if place > 3 { #expect(found.typos.first?.card == number) }
                }
            }
        }
    }
}
