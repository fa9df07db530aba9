import PairSafe
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeCommand

private func parse(_ line: String) throws -> Invocation { try Invocation(try words(line).map(\.bytes)) }

private func complaint(about line: String) -> PairSafeError? {
    #expect(throws: PairSafeError.self) { try parse(line) }
}

@Suite struct InvocationTests {
    @Test(arguments: ["--with ben open holiday", "open --with=ben holiday", "open holiday --with eve --with ben"])
    func optionsMayStandAnywhere(line: String) throws {
        let invocation = try parse(line)
        #expect(invocation.command == .open)
        #expect(invocation.names == ["holiday"])
        #expect(invocation.partner == "ben")
    }

    @Test func twoDashesEndTheOptions() throws {
        #expect(try parse("open -- --json").names == ["--json"])
        #expect(!Invocation.wantsJSON(["open", "--", "--json"].map(bytes)))
        #expect(Invocation.wantsJSON(["--nonsense", "--json"].map(bytes)))
    }

    @Test func timesHaveDefaultsAndTakeDecimals() throws {
        #expect(try parse("open").idleLimit == .seconds(600))
        #expect(try parse("open").rendezvous.timeout == .seconds(120))
        #expect(try parse("open --idle 0.5").idleLimit == .seconds(30))
        #expect(try parse("open --idle 0").idleLimit == nil)
        #expect(try parse("open --timeout 1.5").rendezvous.timeout == .milliseconds(1_500))
    }

    @Test(arguments: [
        ("--listen 4700", Rendezvous.Route.listen(address: nil, port: 4700)),
        ("--listen 127.0.0.1:0", .listen(address: "127.0.0.1", port: 0)),
        ("--connect [fe80::1%eth0]:9", .connect(host: "fe80::1%eth0", port: 9)),
        ("--interface lo --port 4700", .discover(interface: "lo", port: 4700)),
    ])
    func routes(options: String, route: Rendezvous.Route) throws {
        #expect(try parse("pair " + options).rendezvous.route == route)
    }

    @Test(arguments: ["move send --scan=a.png", "move send --scan a.png", "--scan a.png move send"])
    func scanTakesAPicture(line: String) throws {
        #expect(try parse(line).arguments.value(of: .scan) == bytes("a.png"))
    }

    @Test(arguments: ["move send --scan", "--scan move send", "move send --scan --json"])
    func scanAloneMeansTheCamera(line: String) throws {
        let arguments = try parse(line).arguments
        #expect(arguments.has(.scan) && arguments.value(of: .scan) == nil)
    }

    @Test func aPathNeedNotBeText() throws {
        #expect(try parse(#"list --home $'\xff'"#).arguments.value(of: .home) == [0xff])
    }

    @Test func allowAddsUp() throws {
        #expect(try parse("open --allow export,read --allow create").allowed == ["export", "read", "create"])
    }

    @Test(arguments: [
        "", "create", "open a b", "move", "move sideways", "destroy", "destroy a --all", "remove a", "list --qr",
        "open --with", "open --with --json", "open --json=1", "open --home=", "open -x", "open --allow words",
        "open --timeout 0", "open --timeout nan", "open --timeout 1e400", "open --idle -1", "open --idle .",
        "open --idle 99999999999999999999999", "open --connect host", "open --connect ::1", "open --connect a:0",
        "open --listen 70000", "open --listen 1 --connect a:1", "open --port x", #"create $'\xff'"#, "ls",
    ])
    func wrongUsageIsRefused(line: String) {
        #expect(complaint(about: line)?.kind == .usage)
    }

    @Test(arguments: [
        ("opne", "\"open\""), ("pass", "\"passphrase\""), ("move sned", "\"move send\""), ("open --jsno", "--json"),
    ])
    func aTypoGetsASuggestion(line: String, suggestion: String) {
        #expect(complaint(about: line)?.message.hasSuffix("Did you mean \(suggestion)?") == true)
    }

    @Test func helpNeedsNoOperands() throws {
        let invocation = try parse("move send --help")
        #expect(invocation.command == .help)
        #expect(invocation.names == ["move", "send"])
        #expect(try parse("create --help").command == .help)
    }

    @Test(arguments: Command.allCases) func everyExampleOfTheProgramParses(command: Command) throws {
        let beforePipe = command.usage.example.split(separator: " ").prefix { $0 != "|" }.joined(separator: " ")
        #expect(try parse(beforePipe).command == command)
    }

    @Test(arguments: PromptCommand.allCases) func everyExampleOfThePromptParses(command: PromptCommand) throws {
        let example = try words(command.usage.example)
        #expect(example.first?.text == command.rawValue)
        try Arguments(Array(example.dropFirst()), knowing: command.usage.options).check(
            against: command, alsoAllowing: [])
    }

    @Test func helpFitsEightyColumns() {
        #expect((Help.program() + Help.prompt()).flatMap(\.lines).filter { $0.count > 80 } == [])
    }
}
