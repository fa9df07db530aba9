import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// The command line, understood. Every value is checked here, before anything is asked or changed.
struct Invocation: Sendable {
    /// The requests that `--allow` can name.
    static let allowable: [String] = ["export", "mount", "read", "create", "inbox", "restore", "downgrade"]

    /// Nil for `--version`. With `--help` it is `help`, and the command that was named becomes its operand.
    let command: Command?
    let arguments: Arguments
    let rendezvous: Rendezvous
    let idleLimit: Duration?
    let allowed: Set<String>
    let graphics: GraphicsChoice?
    let partner: String?
    let ownName: String?
    /// The operands, but for the paths of `drop` and `get`, which need not be text.
    let names: [String]

    /// Works on a line that does not parse, so that its error can be JSON too.
    static func wantsJSON(_ words: [[UInt8]]) -> Bool {
        words.prefix { $0 != Array("--".utf8) }.contains(Array(Option.json.spelling.utf8))
    }

    init(_ words: [[UInt8]]) throws {
        var arguments = try Arguments(
            words.map(Word.init(unquoted:)), knowing: Option.global + Command.allCases.flatMap(\.usage.options),
            commandWords: ["move", "send"])
        command = try Self.takeCommand(from: &arguments)
        self.arguments = arguments
        names = try arguments.operands.prefix(command == .drop || command == .get ? 1 : .max).map {
            try Self.text($0.bytes)
        }
        partner = try arguments.value(of: .with).map(Self.text)
        ownName = try arguments.value(of: .name).map(Self.text)
        allowed = try Self.allowed(by: arguments)
        graphics = try GraphicsChoice(in: arguments)

        let timeout = try Self.number(.timeout, in: arguments) ?? 120
        guard timeout > 0 else { throw PairSafeError.usage("--timeout must be more than 0 seconds.") }
        rendezvous = Rendezvous(route: try Rendezvous.Route(arguments), timeout: .seconds(timeout))
        let minutes = try Self.number(.idle, in: arguments) ?? 10
        idleLimit = minutes == 0 ? nil : .seconds(minutes * 60)
    }

    func homePath() throws -> [UInt8] {
        if let path = arguments.value(of: .home) ?? ThisProcess.environment("PAIRSAFE_HOME") { return path }
        // The XDG specification says to ignore a relative path.
        if let data = ThisProcess.environment("XDG_DATA_HOME"), data.first == .slash { return data + "/pairsafe".utf8 }
        if let folder = ThisProcess.homeFolder() { return folder + "/.local/share/pairsafe".utf8 }
        throw PairSafeError.usage("You have no home folder. Say where this machine's files go with --home DIR.")
    }

    private static func takeCommand(from arguments: inout Arguments) throws -> Command? {
        if arguments.has(.version) { return nil }
        let length = Command.group(arguments.operands.first?.text ?? "").isEmpty ? 1 : 2
        let name = arguments.operands.prefix(length).map(\.text).joined(separator: " ")
        if arguments.has(.help) {
            arguments.operands = Array(arguments.operands.prefix(length))
            return .help
        }
        if arguments.operands.isEmpty {
            throw PairSafeError.usage(
                "Usage: pairsafe COMMAND. Start with \"pairsafe pair\" on both machines, or see \"pairsafe help\".")
        }
        guard let command = Command(rawValue: name) else { throw unknown(name) }
        arguments.operands.removeFirst(length)
        try arguments.check(against: command, alsoAllowing: Option.global)
        try checkCombination(arguments, for: command)
        return command
    }

    private static func unknown(_ name: String) -> PairSafeError {
        if name == "move" {
            return .usage("Run \"pairsafe move receive\" on the new machine and \"pairsafe move send\" on the old one.")
        }
        if case let group = Command.group(name), !group.isEmpty {
            return .usage("Run " + group.map { "\"pairsafe \($0.rawValue)\"" }.joined(separator: " or ") + ".")
        }
        guard PromptCommand(rawValue: name) != nil else { return Command.unknown(name) }
        return .usage("\"\(name)\" works at an open safe's prompt. Both of you run \"pairsafe open\" first.")
    }

    private static func checkCombination(_ arguments: Arguments, for command: Command) throws {
        if command == .destroy, arguments.has(.all) != arguments.operands.isEmpty {
            throw PairSafeError.usage("\"destroy\" needs either a safe's name or --all.")
        }
        if command == .get, arguments.has(.json) {
            throw PairSafeError.usage("\"get\" prints the item and nothing else, so it does not take --json.")
        }
        for (one, other): (Option, Option) in [(.all, .with), (.scan, .cancel), (.listen, .connect)]
            + [(.port, .listen), (.port, .connect)]
        where arguments.has(one) && arguments.has(other) {
            throw PairSafeError.usage("\(one.spelling) and \(other.spelling) cannot be used together.")
        }
    }

    private static func text(_ bytes: [UInt8]) throws -> String {
        if let text = String(validating: bytes, as: UTF8.self) { return text }
        throw PairSafeError.usage("\"\(readable(bytes))\" is not UTF-8 text, as names of people and safes must be.")
    }

    /// Only plain decimals: `Double` alone would also take `nan`, `1e400` and `0x10`.
    private static func number(_ option: Option, in arguments: Arguments) throws -> Double? {
        guard let value = arguments.value(of: option).map(readable) else { return nil }
        guard value.allSatisfy("0123456789.".contains), let number = Double(value), number <= 10_000_000 else {
            throw PairSafeError.usage(
                "\(option.synopsis) takes a number up to 10000000, such as 30 or 0.5, not \"\(value)\".")
        }
        return number
    }

    private static func allowed(by arguments: Arguments) throws -> Set<String> {
        let names = arguments.values(of: .allow).flatMap { readable($0).split(separator: ",") }.map(String.init)
        if let stray = names.first(where: { !allowable.contains($0) }) {
            throw PairSafeError.usage("--allow takes \(allowable.joined(separator: ", ")), not \"\(stray)\".")
        }
        return Set(names)
    }
}

extension Rendezvous.Route {
    fileprivate init(_ arguments: Arguments) throws {
        if let value = arguments.value(of: .connect).map(readable) {
            guard let (host, port) = Self.endpoint(value), let host, port != 0 else {
                throw PairSafeError.usage("--connect takes HOST:PORT, such as 192.168.1.7:4700, not \"\(value)\".")
            }
            self = .connect(host: host, port: port)
        } else if let value = arguments.value(of: .listen).map(readable) {
            guard let (address, port) = Self.endpoint(value) else {
                throw PairSafeError.usage(
                    "--listen takes [ADDRESS:]PORT, such as 4700 or [::1]:4700, not \"\(value)\".")
            }
            self = .listen(address: address, port: port)
        } else {
            let port = try arguments.value(of: .port).map(readable).map { value in
                if let port = UInt16(value) { return port }
                throw PairSafeError.usage("--port takes a number up to 65535, not \"\(value)\".")
            }
            self = .discover(interface: arguments.value(of: .interface).map(readable), port: port == 0 ? nil : port)
        }
    }

    private static func endpoint(_ text: String) -> (host: String?, port: UInt16)? {
        guard let colon = text.lastIndex(of: ":") else { return UInt16(text).map { (nil, $0) } }
        guard let port = UInt16(text[colon...].dropFirst()) else { return nil }
        var host = text[..<colon]
        if host.first == "[", host.last == "]" {
            host = host.dropFirst().dropLast()
        } else if host.contains(":") {
            return nil  // Without brackets, the last group of an IPv6 address would pass for a port.
        }
        return (host.isEmpty ? nil : String(host), port)
    }
}
