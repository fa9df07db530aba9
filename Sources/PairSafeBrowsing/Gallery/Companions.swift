import PairSafe
import PairSafeMedia
import PairSafeSystem

/// The files that make one photo: a Live Photo's picture and clip, or a JPEG and its raw file. They have one folder and
/// one name but for the ending. Cameras use names again, so dates and a clip's length must agree too, where known.
package final class Companions: Sendable {
    private struct State {
        /// By the ID of the picture that stands for them.
        var followers: [String: [Item]] = [:]
        /// By item ID.
        var facts: [String: MediaFacts] = [:]
    }

    private static let leadEndings: [String] = ["heic", "heif", "hif", "jpg", "jpeg"]
    private static let clipEndings: Set<String> = ["mov", "mp4", "mp"]
    private static let largestClip: Int = 32 << 20
    private static let longestClip: UInt32 = 10_000
    /// The rest are read in the background, or before anything is done to them.
    private static let mostReadAtOnce: Int = 16

    private let safe: OpenSafe
    private let decoder: ConfinedDecoder = ConfinedDecoder()
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    package init(in safe: OpenSafe) {
        self.safe = safe
        safe.whenLocked { [weak decoder] in decoder?.cancel() }
    }

    package static func isClip(_ item: Item) -> Bool { clipEndings.contains(ItemType.ending(of: item.name)) }

    /// By their names and sizes alone.
    package static func candidates(among items: [Item]) -> [(lead: Item, followers: [Item])] {
        // A namesake, "a.mov (2)", goes only with another of that number.
        func stem(of item: Item) -> ArraySlice<UInt8> {
            let dot = item.name.lastIndex(of: .dot) ?? 0
            return item.name[..<dot] + item.name[dot...].drop { $0 != UInt8(ascii: " ") }
        }
        func rank(_ item: Item) -> Int? { leadEndings.firstIndex(of: ItemType.ending(of: item.name)) }
        let followers = Dictionary(
            grouping: items.filter { ItemType.isRaw($0.name) || (isClip($0) && $0.size <= largestClip) }, by: stem)
        guard !followers.isEmpty else { return [] }
        let leads = Dictionary(grouping: items.filter { followers[stem(of: $0)] != nil && rank($0) != nil }, by: stem)
        return leads.compactMap { stem, pictures in
            pictures.min { rank($0) ?? 0 < rank($1) ?? 0 }.map { ($0, followers[stem] ?? []) }
        }.sorted { $0.lead.name.precedes($1.lead.name) }
    }

    /// A clip's header keeps universal time, so the two may differ by a time zone.
    package static func agree(_ lead: MediaFacts?, _ follower: MediaFacts?) -> Bool {
        guard follower?.milliseconds ?? 0 <= longestClip else { return false }
        guard let one = lead?.stated, let other = follower?.stated, max(one.source, other.source) < .edited else {
            return true
        }
        let gap = abs(one.date.seconds - other.date.seconds)
        return gap <= 15 * 3_600 && (gap + 60) % 900 <= 120
    }

    /// `chosen` without those that another of them stands for. Blocks. In a strict safe it reads nothing.
    package func sift(_ chosen: [Item], among all: [Item]) -> [Item] {
        var (found, budget): ([String: [Item]], Int) = ([:], Self.mostReadAtOnce)
        let reader = FactsReader(of: safe, decoder: decoder)
        let shown = Set(chosen.lazy.map(\.id))
        for (lead, followers) in Self.candidates(among: all) where shown.contains(lead.id) {
            found[lead.id] = agreeing(followers, with: lead, reader, budget: &budget)
        }
        state.withLock { $0.followers = found }
        let hidden = Set(found.values.joined().lazy.map(\.id))
        return hidden.isEmpty ? chosen : chosen.filter { !hidden.contains($0.id) }
    }

    package func followers(of item: Item) -> [Item] { state.withLock { $0.followers[item.id] ?? [] } }

    /// The item, and those that are sure to go with it.
    package func whole(_ item: Item, followedBy noted: [Item]? = nil) async throws -> [Item] {
        let followers = noted ?? followers(of: item)
        guard !followers.isEmpty else { return [item] }
        return try await safe.readInBulk { [self] reading in
            var budget = Int.max
            let decoder = ConfinedDecoder()
            reading.whenCancelled(decoder.cancel)
            let sure = agreeing(followers, with: item, FactsReader(of: safe, decoder: decoder), budget: &budget)
            try reading.check()
            return [item] + sure
        }
    }

    private func agreeing(_ followers: [Item], with lead: Item, _ reader: FactsReader, budget: inout Int) -> [Item] {
        func facts(of item: Item) -> MediaFacts? {
            guard !safe.readsAreSeen else { return nil }
            if let known = state.withLock({ $0.facts[item.id] }) { return known }
            var facts = reader.recorded(of: item)
            if facts == nil, budget > 0 {
                (facts, budget) = ((try? reader.facts(of: item)) ?? MediaFacts(), budget - 1)
            }
            state.withLock { $0.facts[item.id] = facts }
            return facts
        }
        let own = facts(of: lead)
        return followers.filter { Self.agree(own, facts(of: $0)) }
    }
}
