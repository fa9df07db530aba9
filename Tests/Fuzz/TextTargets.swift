import PairSafeCrypto
import PairSafeProtocol

@testable import PairSafe
@testable import PairSafeBrowsing
@testable import PairSafeCommand

/// What a person types, pastes or saves.
extension Target {
    /// The prompt's line: splitting, patterns, and the quoting that must undo the splitting.
    static func prompt() throws -> Target {
        let names = ["Rome/a.jpg", "Rome/evening/é.jpg", "Rome/evening/letter", "letter", "z*"].map(bytes) + [[0xff]]
        let items = names.enumerated().map { number, name in
            let id: ItemID = fixedID(UInt64(number + 1))
            return Item(id: id.hex, name: name, size: 1, modified: 0, added: 0, isMine: true, isDamaged: false)
        }
        let lines = [
            #"export Rome/**/*.jpg 'a b' "c\"d" e\ f # note"#, #"rm --yes $'\xff\u00e9\U0001f600\n' [!a-c]?tter"#,
            "ls \(items[0].id)",
        ]
        return Target(name: "prompt", seeds: lines.map(bytes)) { input in
            check(
                !escapingHiddenCharacters(readable(input)).utf8.contains { $0 < 0x20 || $0 == 0x7f }, "text stays text")
            let words = try SplitLine(input).checkedWords()
            if !input.isEmpty && !input.contains(0) {
                check(SplitLine(bytes(quoted(input))).words.map(\.bytes) == [input], "quoted text reads back the same")
            }
            var tree = ItemTree(items)
            for word in words.prefix(8) { _ = try? tree.select([word]) }
        }
    }

    /// A script's lines, with a question of each form waiting among them.
    static func script() throws -> Target {
        let forms: [Query.Form] = [.yesOrNo, .choice(["holiday", "tax"]), .code, .line]
        let seeds = ["\u{feff}yes\r\n2\n123 456\nname\nls\n", "no 1\ntax\n# note\nyes 3\n١٢٣-٤٥٦\nlock"]
        return Target(name: "script", seeds: seeds.map(bytes)) { input in
            var script = ScriptInput()
            var effects = forms.flatMap { script.ask(Query(topic: "any", text: "", form: $0)).effects }
            for line in input.split(separator: 0x0a) {
                effects += script.receive(Array(line))
                let digits = MoveCode(typed: readable(Array(line)))?.digits.utf8
                check(digits?.allSatisfy { (0x30...0x39).contains($0) } != false, "a code is plain digits")
            }
            effects += script.end()
            let answered = effects.compactMap { if case .answer(let id, _) = $0 { id } else { nil } }
            check(answered.sorted() == Array(1...forms.count), "each question is answered once")
            while script.nextCommand() != nil {}
        }
    }

    static func passphrase() throws -> Target {
        let text = "cafe\u{301} \u{1112}\u{1161}\u{11ab} 🔑\r\n"
        let marked = "\u{feff}" + text
        let seeds: [[UInt8]] = [
            bytes(text), bytes(marked),
            marked.utf16.flatMap { withUnsafeBytes(of: $0.bigEndian, Array.init) },
            marked.utf16.flatMap { withUnsafeBytes(of: $0.littleEndian, Array.init) },
        ]
        func normalised(_ input: [UInt8]) throws -> [UInt8] {
            try input.withUnsafeBytes { try PassphraseText.normalise($0) }.withBytes { Array($0) }
        }
        return Target(name: "passphrase", seeds: seeds) { input in
            let result = try normalised(input)
            check((1...PassphraseText.mostBytes).contains(result.count), "a passphrase keeps to its limits")
            check(String(validating: result, as: UTF8.self) != nil, "a passphrase is UTF-8")
            let saved = bytes("\u{feff}") + result + bytes("\r\n")
            check((try? normalised(saved)) == result, "saving a passphrase does not change it")
        }
    }
}
