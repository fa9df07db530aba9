import PairSafe
import PairSafeMedia
import PairSafeSystem

package struct Dating: Equatable, Sendable {
    package let date: DateTaken
    package let source: DateSource

    /// Of what a file states, what was given to it, and the date in its name, the one that counts.
    package static func of(
        stated: (date: DateTaken, source: DateSource)?, given: GivenDate?, name: [UInt8], now: Int64
    ) -> Dating? {
        let own = stated.map(Dating.init)
        if let given {
            if given.giver == .person { return Dating(date: given.date, source: .person) }
            // A service keeps universal time, and the camera knew the hour. More than a day between them is a correction.
            if let own, own.source < .sidecar, abs(own.date.seconds - given.date.seconds) <= 86_400 { return own }
            return Dating(date: given.date, source: .sidecar)
        }
        if let own, own.source < .name { return own }
        let named = NamedDate.of(ItemTree.baseName(of: name), latest: DateTaken(secondsSince1970: now + 86_400))
        return named.map { Dating(date: $0, source: .name) } ?? own
    }
}

/// When some items were taken, and which of them have no date.
package struct DateSurvey: Sendable {
    /// By item ID.
    package private(set) var dates: [String: Dating] = [:]
    /// Of videos, by item ID.
    package private(set) var milliseconds: [String: Int] = [:]
    /// Pictures and videos that were read, and have no date anywhere.
    package private(set) var undated: [Item] = []
    /// Those that could not be read. A date from a name or a sidecar still counts.
    package private(set) var failures: [(item: Item, reason: PairSafeError)] = []

    package init() {}

    /// In a strict safe this is a read of each item that `mayHaveDate`, and of the sidecars that are needed.
    package static func of(_ items: [Item], in safe: OpenSafe) async throws -> DateSurvey {
        try await safe.readInBulk { reading in
            var survey = DateSurvey()
            let decoder = ConfinedDecoder()
            reading.whenCancelled(decoder.cancel)
            let (reader, sidecars) = (
                FactsReader(of: safe, decoder: decoder), SidecarItems(in: safe, chosen: items, decoder: decoder)
            )
            for item in items where !mayHaveDate(item, in: safe) {
                survey.dates[item.id] = item.givenDate.flatMap { Dating.of(stated: nil, given: $0, name: [], now: 0) }
            }
            try reading.read(items.filter { mayHaveDate($0, in: safe) }) { try survey.take($0, reader, sidecars) }
            return survey
        }
    }

    /// Of an item that is on the screen. Blocks, and does not count as activity.
    package static func of(_ item: Item, in safe: OpenSafe, decoder: ConfinedDecoder) throws -> DateSurvey {
        var survey = DateSurvey()
        try survey.take(item, FactsReader(of: safe, decoder: decoder), nil)
        return survey
    }

    /// Where the partner sees reads, a note or a document is not opened only to learn that it is one.
    private static func mayHaveDate(_ item: Item, in safe: OpenSafe) -> Bool {
        !item.isDamaged && (!safe.readsAreSeen || [.picture, .video, .other].contains(ItemType(ofName: item.name)))
    }

    private mutating func take(_ item: Item, _ reader: FactsReader, _ sidecars: SidecarItems?) throws {
        var (facts, failure): (MediaFacts?, PairSafeError?) = (nil, nil)
        do {
            facts = try reader.facts(of: item)
        } catch let error as PairSafeError where [.damaged, .failed].contains(error.kind) {
            if error.cause == .removed { return }
            failure = error
        }
        guard facts != nil || failure != nil || item.givenDate != nil else { return }
        var given = item.givenDate
        if given == nil, facts?.taken.map({ $0.source < .sidecar }) != true {
            given = try sidecars?.date(for: item, reader: reader).map { GivenDate($0, by: .export) }
        }
        dates[item.id] = Dating.of(stated: facts?.taken, given: given, name: item.name, now: SystemScheduler().date)
        if let length = facts?.milliseconds, length > 0 { milliseconds[item.id] = Int(length) }
        if let failure {
            if given == nil { failures.append((item, failure)) }
        } else if dates[item.id] == nil {
            undated.append(item)
        }
    }
}

/// "0:07", "1:02:03".
package func clockTime(seconds time: Int) -> String {
    let (hours, minutes, seconds) = (time / 3600, time / 60 % 60, time % 60)
    func twoDigits(_ number: Int) -> String { (number < 10 ? "0" : "") + String(number) }
    return (hours > 0 ? "\(hours):\(twoDigits(minutes))" : "\(minutes)") + ":" + twoDigits(seconds)
}

package func clockTime(milliseconds: Int) -> String { clockTime(seconds: (milliseconds + 500) / 1_000) }
