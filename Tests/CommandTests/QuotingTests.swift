import PairSafe
import PairSafeSystem
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeCommand

@Suite struct QuotingTests {
    @Test(arguments: [
        ("  add \t a  b ", ["add", "a", "b"]),
        (#"'a b' "c d" e\ f"#, ["a b", "c d", "e f"]),
        (#"a'b'"c" '' 'a\b'"#, ["abc", "", #"a\b"#]),
        (#""\"\\\$\n" $HOME `x`"#, [#""\$\n"#, "$HOME", "`x`"]),
        (#"$'\n\e\x41\u202e\'\q'"#, ["\n\u{1b}A\u{202e}'\\q"]),
        ("a#b '#c' # the rest", ["a#b", "#c"]),
    ])
    func linesSplitAsInAShell(line: String, expected: [String]) throws {
        #expect(try words(line).map(\.text) == expected)
    }

    @Test(arguments: ["add it's", "add \"a", "add $'a", "add a\\", "add a\0b", #"add $'\x00'"#])
    func anUnfinishedLineIsRefused(line: String) {
        #expect(errorCode { try words(line) } == "usage")
    }

    @Test func quotingIsUndoneExactly() throws {
        let awkward = ["a b", "it's", "-rf", "~", "#", "*", "[a]", "$'x'", "a\\n\nb", "\u{202e}1", "\u{1b}a", "é"].map(
            bytes)
        for name in awkward + (1...255).flatMap({ [[$0], [$0, 0x61], [0xff, $0, 0x61]] }) {
            let text = quoted(name)
            let word = try #require(try words(text).first)
            #expect(word.bytes == name)
            #expect(escapingHiddenCharacters(text) == text)
            #expect(Pattern(word).isLiteral && !word.looksLikeOption && word.tilde == nil)
        }
    }

    @Test func onlyABareLeadingTildeIsTheHomeFolder() throws {
        let home = try #require(ThisProcess.homeFolder())
        let paths = try words(#"~ ~/a '~'/a \~ a~ ~no-such-user/a"#).map(\.expandingTilde.bytes)
        #expect(paths == [home, home + bytes("/a")] + ["~/a", "~", "a~", "~no-such-user/a"].map(bytes))
    }

    @Test func aQuotedDashIsNoOption() throws {
        let arguments = try Arguments(try words("-y '-rf' -- --yes"), knowing: [.yes])
        #expect(arguments.has(.yes))
        #expect(arguments.operands.map(\.text) == ["-rf", "--yes"])
    }
}
