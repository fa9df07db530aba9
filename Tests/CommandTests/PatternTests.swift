import Testing

@testable import PairSafeBrowsing
@testable import PairSafeCommand

@Suite struct PatternTests {
    @Test(arguments: [
        ("*.jpg", "a.jpg", "a.JPG"), ("a*b*c", "aXbbYc", "aXbcY"), ("caf?", "café", "cafés"), ("??", "日本", "日"),
        ("[a-c]x", "bx", "dx"), ("[!a-c]", "é", "b"), ("[à-ü]", "é", "e"), ("[]a]", "]", "b"), ("[a-]", "-", "b"),
        ("a[b", "a[b", "ab"), ("'*'.jpg", "*.jpg", "a.jpg"), (#"\[a]"#, "[a]", "a"), ("\"?\"*", "?a", "aa"),
    ])
    func patternsMatchAsInAShell(pattern: String, match: String, mismatch: String) throws {
        let pattern = Pattern(try words(pattern)[0])
        #expect(pattern.matches(bytes(match)[...]))
        #expect(!pattern.matches(bytes(mismatch)[...]))
    }

    @Test func aStrayByteIsOneCharacter() throws {
        #expect(Pattern(try words("a?b")[0]).matches([0x61, 0xe9, 0x62]))
    }

    @Test(.timeLimit(.minutes(1))) func manyStarsDoNotExplode() throws {
        let pattern = Pattern(try words(String(repeating: "*a", count: 40) + "b")[0])
        #expect(!pattern.matches(bytes(String(repeating: "a", count: 4_000))[...]))
    }

    @Test(arguments: [
        ("*.jpg", ["a.jpg", "b c.jpg"]), (".*.jpg", [".hidden.jpg"]), ("*/", ["sub"]), ("*/d.jpg", ["sub/d.jpg"]),
        ("**/?.jpg", ["a.jpg", "sub/d.jpg", "sub/deep/e.jpg"]), ("x[1].txt", ["x[1].txt"]), ("missing", ["missing"]),
    ])
    func pathsExpandOnDisk(pattern: String, expected: [String]) throws {
        try withFolder(holding: ["a.jpg", "b c.jpg", ".hidden.jpg", "x[1].txt", "sub/d.jpg", "sub/deep/e.jpg"]) {
            folder in
            let paths = try LocalPaths.expand(try words("'\(folder)'/\(pattern)")[0])
            #expect(paths == expected.map { bytes("\(folder)/\($0)") })
        }
    }

    @Test func aPatternThatMatchesNoFileIsAnError() throws {
        try withFolder(holding: ["a.jpg"]) { folder in
            #expect(errorCode { try LocalPaths.expand(try words("'\(folder)'/*.png")[0]) } == "no-match")
        }
    }
}
