import PairSafeCrypto
import PairSafeStore

/// What the partner has done to items since our person was last told.
struct PartnerChanges {
    private static let mostNamed: Int = 5

    private var actions: [LogLine.Action: (names: [[UInt8]], count: Int)] = [:]
    private var editedNotes: [(name: [UInt8], undoesChange: Bool)] = []
    /// Items that came under a name that another has.
    private var namesakes: [ItemID] = []
    /// How many arrivals were new versions of notes, over the whole visit.
    private(set) var editions: Int = 0

    var isEmpty: Bool { actions.isEmpty && editedNotes.isEmpty && namesakes.isEmpty }

    mutating func note(_ action: LogLine.Action, _ names: [[UInt8]]) {
        let (earlier, count) = actions[action] ?? ([], 0)
        actions[action] = (Array((earlier + names).prefix(Self.mostNamed)), count + names.count)
    }

    mutating func note(arrivals: [ItemID], in catalog: CatalogState, replacedBefore: Set<ItemID>) {
        namesakes += arrivals.filter { !$0.isRecord && !catalog.namesakes(of: $0).isEmpty }
        var newVersions: Set<ItemID> = []
        for old in catalog.replaced.subtracting(replacedBefore).subtracting(arrivals).sorted() {
            guard let new = catalog.successors[old]?.min() else { continue }
            noteEdit(of: old, as: new, in: catalog)
            newVersions.insert(new)
        }
        if !newVersions.isEmpty { editions += arrivals.count(where: newVersions.contains) }
    }

    /// For a released program, which adds the new version and then removes the old.
    mutating func noteReplacement(by new: ItemID, in catalog: CatalogState) {
        if let name = catalog.name(of: new) { editedNotes.append((name, false)) }
        editions += 1
    }

    /// The notices that are due, which are then forgotten.
    mutating func takeNotices(of partner: String, in catalog: CatalogState) -> [(code: String, message: String)] {
        defer { (actions, editedNotes, namesakes) = ([:], [], []) }
        var notices = actions.sorted { $0.key.rawValue < $1.key.rawValue }.map { action, done in
            let what = listed(done.names.map(readable), of: done.count)
            let text =
                action == .renamed
                ? "moved \(counted(done.count, "item")) to \(what)"
                : action == .trashed ? "put \(what) in the trash" : "restored \(what)"
            return (code: "organised", message: "\(partner) \(text).")
        }
        notices += editedNotes.map { name, undoesChange in
            let warning =
                undoesChange
                ? " The new version lacks a change of name, album or trash that was made at that moment." : ""
            return ("edited", "\(partner) edited \(readable(name)).\(warning)")
        }
        return notices + [Self.atOnce(namesakes, with: partner, in: catalog)].compactMap(\.self)
    }

    /// Nil unless one of these items shares its name with another.
    static func atOnce(_ ids: [ItemID], with partner: String, in catalog: CatalogState) -> (
        code: String, message: String
    )? {
        var seen: Set<ItemID> = []
        let shown = ids.flatMap(catalog.namesakes).filter { seen.insert($0.id).inserted }
        guard !shown.isEmpty else { return nil }
        let names = listed(shown.prefix(mostNamed).map { readable($0.name) }, of: shown.count)
        return ("at-once", "You and \(partner) saved under one name at once. Both versions are kept: \(names).")
    }

    private mutating func noteEdit(of old: ItemID, as new: ItemID, in catalog: CatalogState) {
        guard let name = catalog.name(of: old) else { return }
        let edits = catalog.edits
        let isAlike =
            catalog.name(of: new).map(ItemName.stem) == ItemName.stem(name) && edits.trashed(old) == nil
            && edits.albums(of: old) == edits.albums(of: new)
        editedNotes.append((name, !isAlike))
    }
}
