import PairSafe
import TestSupport
import Testing

@Suite struct NameFormsTests {
    private func forms(_ name: String, longest: Int = 255) -> [String] {
        NameForms.of(Array(name.utf8), longest: longest).map { String(decoding: $0, as: UTF8.self) }
    }

    @Test func aNameIsTriedAsItIsBeforeItIsChanged() {
        #expect(
            forms("Zoë: 1.png").map { $0.replacing(/~[0-9a-f]{8}/, with: "~") } == [
                "Zoë: 1.png", "Zoë_ 1~.png", "Zo__ 1~.png",
            ])
        #expect(forms("aux.tar.gz")[1].hasPrefix("_aux.tar~"))
        #expect(forms(".hidden?")[1].hasPrefix(".hidden_~"))
    }

    @Test(arguments: [143, 255])
    func theLastFormFitsAnywhereAndBelongsToOneName(longest: Int) {
        var random = SeededRandom(seed: 16)
        let alphabet = Array(#"aA._ :?*"\<>|~"#.utf8) + [1, 0x7f, 0xc3, 0xa9, 0xff]
        let names = Set(
            (0..<3_000).map { number in
                (0...Int.random(in: 0..<(number.isMultiple(of: 2) ? 4 : 400), using: &random)).compactMap { _ in
                    alphabet.randomElement(using: &random)
                }
            })
        var taken: Set<String> = []
        for name in names {
            let forms = NameForms.of(name, longest: longest)
            #expect(forms.allSatisfy { $0.count <= longest })
            let last = forms[forms.count - 1]
            #expect(last.allSatisfy { (0x20..<0x7f).contains($0) && !#":?*"\<>|"#.utf8.contains($0) })
            #expect(last.last != UInt8(ascii: ".") && last.last != UInt8(ascii: " "))
            #expect(taken.insert(String(decoding: last, as: UTF8.self).lowercased()).inserted)
        }
    }
}
