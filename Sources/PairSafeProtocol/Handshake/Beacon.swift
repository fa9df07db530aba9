import PairSafeCrypto

/// The TXT record of an advertisement: enough to know whom not to dial, and nothing that lasts.
package struct Beacon: Equatable, Sendable {
    private static let tagSize: Int = 8
    private static let tagsPerEntry: Int = 8

    package let version: UInt16
    private let intent: String
    private let tags: Set<[UInt8]>

    package init(hello: Hello, links: [PartnerLink]) {
        version = Hello.version
        intent = Self.name(of: hello.intent)
        let own = links.map { $0.tag(for: hello.instance) }
        tags = hello.intent == .meet ? Set(padded(own, eachOfSize: Self.tagSize)) : []
    }

    /// Entries that we do not know are passed over, as DNS-SD asks.
    package init?(text: [[UInt8]]) {
        var values: [String: String] = [:]
        for entry in text.prefix(32) {
            let parts = entry.split(separator: UInt8(ascii: "="), maxSplits: 1).map {
                String(decoding: $0, as: UTF8.self)
            }
            if parts.count == 2 { values[parts[0]] = parts[1] }
        }
        guard let version = values["v"].flatMap({ UInt16($0) }), let intent = values["i"] else { return nil }
        self.version = version
        self.intent = intent
        tags = Set((0..<8).flatMap { values["t\($0)"].flatMap([UInt8].init(hex:))?.pieces(of: Self.tagSize) ?? [] })
    }

    package var text: [[UInt8]] {
        let entries = tags.sorted { $0.precedes($1) }.pieces(of: Self.tagsPerEntry)
        let lines = ["v=\(version)", "i=\(intent)"] + entries.enumerated().map { "t\($0)=\($1.flatMap { $0 }.hex)" }
        return lines.map { Array($0.utf8) }
    }

    /// True if the machine that advertises this under `instance` may be the one we are looking for.
    package func isWorthDialling(_ instance: InstanceName, for intent: Intent, links: [PartnerLink]) -> Bool {
        guard self.intent == Self.name(of: intent) else { return false }
        return intent != .meet || links.contains { tags.contains($0.tag(for: instance)) }
    }

    private static func name(of intent: Intent) -> String {
        switch intent {
        case .pair: "pair"
        case .meet: "meet"
        case .sendMove, .receiveMove: "move"
        }
    }
}

/// Adds random values up to a multiple of eight and sorts them, which hides how many partners there are.
func padded(_ values: [[UInt8]], eachOfSize size: Int) -> [[UInt8]] {
    let count = max(8, (values.count + 7) / 8 * 8)
    return (values + (values.count..<count).map { _ in randomBytes(size) }).sorted { $0.precedes($1) }
}
