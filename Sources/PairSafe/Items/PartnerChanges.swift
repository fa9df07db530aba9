import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// What the partner has done to items since our person was last told. Its lock is taken after the catalog's.
struct PartnerChanges: Sendable {
    private struct News {
        var actions: [LogLine.Action: (names: [[UInt8]], count: Int)] = [:]
        var edits: [(name: [UInt8], undoesChange: Bool)] = []
        /// Items that came under a name that another has.
        var namesakes: [ItemID] = []
    }

    private static let mostNamed: Int = 5

    private let state: Monitor<(news: News, editions: Int)>
    private let catalog: Catalog
    private let partner: String
    private let person: any BlockingPerson

    init(in catalog: Catalog, by partner: String, call: CallContext) {
        (self.catalog, self.partner, person, state) = (
            catalog, partner, call.person, Monitor((News(), 0), on: call.scheduler)
        )
    }

    /// How many arrivals were new versions of notes, over the whole opening.
    var editions: Int { state.withLock { $0.editions } }

    func note(_ action: LogLine.Action, _ names: [[UInt8]]) {
        state.withLock { state in
            let (earlier, count) = state.news.actions[action] ?? ([], 0)
            state.news.actions[action] = (Array((earlier + names).prefix(Self.mostNamed)), count + names.count)
        }
    }

    func note(arrivals: [ItemID], replacedBefore: Set<ItemID>) {
        catalog.look { catalog in
            let edited = catalog.replaced.subtracting(replacedBefore).subtracting(arrivals).sorted().compactMap { old in
                catalog.successors[old]?.min().map { (old: old, new: $0) }
            }
            state.withLock { state in
                state.news.namesakes += arrivals.filter { !$0.isRecord && !catalog.namesakes(of: $0).isEmpty }
                state.news.edits += edited.compactMap { Self.edit(of: $0.old, as: $0.new, in: catalog) }
                state.editions += arrivals.count(where: Set(edited.map(\.new)).contains)
            }
        }
    }

    /// For a released program, which adds the new version and then removes the old. Returns whether this is such a pair.
    func noteReplacement(of old: ItemID, by new: ItemID) -> Bool {
        let name = catalog.look { catalog in
            catalog.name(of: new).flatMap { catalog.family(of: $0).contains { $0.id == old } ? $0 : nil }
        }
        if let name {
            state.withLock { ($0.news.edits, $0.editions) = ($0.news.edits + [(name, false)], $0.editions + 1) }
        }
        return name != nil
    }

    /// Gives the notices that are due, and forgets them.
    func tell() {
        let news = state.withLock { state in
            defer { state.news = News() }
            return state.news
        }
        for (action, done) in news.actions.sorted(by: { $0.key.rawValue < $1.key.rawValue }) {
            let what = listed(done.names.map(readable), of: done.count)
            let text =
                action == .renamed
                ? "moved \(counted(done.count, "item")) to \(what)"
                : action == .trashed ? "put \(what) in the trash" : "restored \(what)"
            person.notice(.organised, "\(partner) \(text).")
        }
        for (name, undoesChange) in news.edits {
            let warning =
                undoesChange
                ? " The new version lacks a change of name, album or trash that was made at that moment." : ""
            person.notice(.edited, "\(partner) edited \(readable(name)).\(warning)")
        }
        if !news.namesakes.isEmpty { tellOfNamesakes(of: news.namesakes) }
    }

    /// Returns false, and says nothing, unless one of these items shares its name with another.
    @discardableResult
    func tellOfNamesakes(of ids: [ItemID]) -> Bool {
        var seen: Set<ItemID> = []
        let shown = catalog.look { ids.flatMap($0.namesakes) }.filter { seen.insert($0.id).inserted }
        guard !shown.isEmpty else { return false }
        let names = listed(shown.prefix(Self.mostNamed).map { readable($0.name) }, of: shown.count)
        person.notice(.atOnce, "You and \(partner) saved under one name at once. Both versions are kept: \(names).")
        return true
    }

    private static func edit(of old: ItemID, as new: ItemID, in catalog: CatalogState) -> ([UInt8], undoesChange: Bool)?
    {
        guard let name = catalog.name(of: old) else { return nil }
        let isAlike =
            catalog.name(of: new).map(ItemName.stem) == ItemName.stem(name) && catalog.edits.trashed(old) == nil
            && catalog.edits.albums(of: old) == catalog.edits.albums(of: new)
        return (name, !isAlike)
    }
}
