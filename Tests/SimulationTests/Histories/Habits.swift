@testable import PairSafe

/// What one person of a history does in an open safe, at any moment and whatever the other is doing.
struct Habits {
    /// Ways to play a program that lacks one of its safeguards.
    struct Flaws: OptionSet {
        let rawValue: Int
        static let staleViews = Flaws(rawValue: 1)
        static let blindEdits = Flaws(rawValue: 2)
        static let trustedTwins = Flaws(rawValue: 4)
        static let trustedRecords = Flaws(rawValue: 8)
    }

    static let note = "note-2000"
    /// No other item has such a size, stored or not.
    static let noteSizes = 2000..<4000

    let visit: SafeSession
    let run: Run
    let side: Int
    let deeds: Deeds
    let flaws: Flaws

    private var world: World { run.life.world }

    static func isOrdinary(_ item: Item) -> Bool { !item.isDamaged && !noteSizes.contains(item.size) }

    func rename(into folder: Int) throws {
        try change(.path, among: visit.items) {
            "\(folder)/\($0)"
        } by: { item, path in
            _ = try visit.rename([(item, Array(path.utf8))], cancellation: Cancellation())
        }
    }

    func trash() throws {
        try change(.trash, among: visit.items) { _ in
            "true"
        } by: { item, _ in
            try visit.trash([item], cancellation: Cancellation())
        }
    }

    func restore() throws {
        try change(.trash, among: trashed) { _ in
            "false"
        } by: { item, _ in
            try visit.restore([item], cancellation: Cancellation())
        }
    }

    func remove(fromTrash: Bool) throws {
        guard let item = try choose(among: fromTrash ? trashed : visit.items) else { return }
        let name = baseName(of: readable(item.name))
        deeds.choose(name, by: side, seeing: Deeds.Place(path: readable(item.name), isTrashed: fromTrash))
        do {
            if flaws.contains(.staleViews) {
                try visit.removeBlindly([item])
            } else if fromTrash {
                guard try visit.emptyTrash(of: [item], cancellation: Cancellation()) == 1 else { return }
            } else {
                try visit.remove([item], cancellation: Cancellation())
            }
        } catch let error as PairSafeError where error.code == "changed" {
            return
        }
        if run.life.isAlive { deeds.removed.insert(name) }
    }

    func removeJunk() throws {
        let junk = try visit.items().filter(\.isDamaged)
        guard !junk.isEmpty else { return }
        try flaws.contains(.trustedTwins) ? visit.removeBlindly(junk) : visit.remove(junk, cancellation: Cancellation())
    }

    func editNote(version: Int) throws {
        try visit.catchUp()
        guard let old = try visit.items().first(where: { Self.noteSizes.contains($0.size) }) else {
            throw Violation("\(run.life.host.name) sees no version of the note")
        }
        let size = Self.noteSizes.lowerBound + version
        deeds.replacedVersions.insert(old.size)
        if flaws.contains(.blindEdits) {
            try visit.editBlindly(old, to: "text-\(size)")
        } else {
            try visit.add("text-\(size)", as: readable(old.name), replacing: old)
        }
        if run.life.isAlive { deeds.savedVersions.insert(size) }
    }

    func deleteUnseenRemoval() throws {
        guard let item = try visit.unseenRemovals().filter(Self.isOrdinary).randomElement(using: &world.dice) else {
            return
        }
        deeds.choose(baseName(of: readable(item.name)), by: side, seeing: nil)
        _ = try visit.contents.unseenRemovals.delete([item])
    }

    private func trashed() throws -> [Item] { try visit.trashedItems().map(\.item) }

    /// Looks, as the prompt does, and may then take a while to make up their mind.
    private func choose(among items: () throws -> [Item]) throws -> Item? {
        if !flaws.contains(.staleViews) { try visit.catchUp() }
        let item = try items().filter(Self.isOrdinary).randomElement(using: &world.dice)
        if world.roll(0...3) == 0 { world.pass(.milliseconds(world.roll(1...300))) }
        return item
    }

    private func change(
        _ aspect: Deeds.Aspect, among items: () throws -> [Item], to value: (_ name: String) -> String,
        by act: (Item, String) throws -> Void
    ) throws {
        guard let item = try choose(among: items) else { return }
        let name = baseName(of: readable(item.name))
        let change = deeds.begin(aspect, of: name, to: value(name), by: side, at: world.now)
        do {
            try act(item, change.value)
        } catch let error as PairSafeError where error.code == "removed" && deeds.choices[name] != nil {
            return
        }
        if run.life.isAlive { change.done = world.now }
    }
}
