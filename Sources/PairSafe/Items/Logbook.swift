import PairSafeBase
import PairSafeStore
import PairSafeSystem
import Synchronization

/// This machine's record of one safe. The partner cannot write to it, or take anything out.
final class Logbook: Sendable {
    typealias Named = (id: ItemID, name: [UInt8])

    enum Loss {
        case new
        /// The person has run a repair since.
        case accepted

        var message: String {
            let fact = "Part of this machine's log is damaged or missing, so reads and other lines may be gone from it."
            return self == .new
                ? fact + " It cannot be mended; \"verify --repair\" in the open safe records the loss."
                : fact + " The loss is recorded."
        }
    }

    private let items: ItemStore
    private let keys: EpochKeys
    private let side: Side
    private let scheduler: any Scheduler
    /// Its lock orders the writes. The names are read from the log when first needed.
    private let firstNames: Monitor<[ItemID: [UInt8]]?>
    /// Its lock is taken after that of `firstNames`. Nil if their file cannot be read.
    private let marks: Monitor<LogMarks?>
    /// Where the unreadable bytes ended, when the names were read.
    private let unreadableEnd: Monitor<Int?>
    private let ownReads: Mutex<Set<ItemID>> = Mutex([])

    init(items: ItemStore, keys: EpochKeys, side: Side, on scheduler: any Scheduler) {
        self.items = items
        self.keys = keys
        self.side = side
        self.scheduler = scheduler
        firstNames = Monitor(nil, on: scheduler)
        marks = Monitor(try? LogMarks(of: items), on: scheduler)
        unreadableEnd = Monitor(nil, on: scheduler)
    }

    /// What has already happened is not undone because it cannot be logged.
    func note(
        _ action: LogLine.Action, by actor: LogEntry.Actor, _ named: [Named] = [(.none, [])], andMore more: Int = 0,
        about matter: LogLine.Matter? = nil
    ) {
        var lines = lines(action, by: actor, named, about: matter)
        if more > 0 {
            lines.append(LogLine(date: scheduler.date, action, by: side(of: actor), count: more, about: matter))
        }
        try? append(lines, durably: false)
    }

    /// For removals that come in after the lock, when the log's key is gone.
    func notePartnersLateRemoval(of ids: [ItemID]) { ClosedRemovals(of: items).note(ids, byPartner: true) }

    /// Logs each item once in an opening.
    func noteOwnRead(of item: Item) {
        if ownReads.withLock({ $0.insert(item.itemID).inserted }) { note(.read, by: .you, [(item.itemID, item.name)]) }
    }

    /// A strict safe rests on its log, and has just read all of it, so there damage is told unasked.
    func noteOpening(telling person: any BlockingPerson) {
        if let end = unreadableEnd.withLock({ $0 }), (try? loss(unreadableUpTo: end)) == .new {
            person.notice(.damaged, Loss.new.message)
        }
        try? takeInClosedRemovals()
        note(.opened, by: .both)
        mark()
    }

    /// A line of no items takes back the partner's export of that item, or of the unnamed rest.
    func noteUnusedExport(of named: [Named], hasMore: Bool) {
        let ids = named.map(\.id) + (hasMore ? [.none] : [])
        try? append(
            ids.map { LogLine(date: scheduler.date, .exported, by: side.other, item: $0, count: 0) }, durably: false)
    }

    /// Flushes the log, so that a later loss of what it holds now will show. It needs no key of the open safe.
    func mark() { firstNames.withLock { _ in marks.withLock { try? $0?.cover() } } }

    func loss() throws -> Loss? {
        try firstNames.withLock { _ in try loss(unreadableUpTo: items.readLog(keys: keys.logKeys()) { _ in }) }
    }

    func acceptLoss() throws { try firstNames.withLock { _ in try marks.withLock { try $0?.acceptLoss() } } }

    private func loss(unreadableUpTo end: Int) throws -> Loss? {
        try marks.withLock { marks in
            guard try marks?.isLogWhole() != false, end <= marks?.acceptedLoss ?? 0 else { return .new }
            return marks?.acceptedLoss == nil ? nil : .accepted
        }
    }

    /// Returns once the lines are durable, since the partner gets no part before that.
    func recordPartnersReads(_ named: [Named]) throws { try append(lines(.read, by: .partner, named), durably: true) }

    /// The names under which items first came here. A partner can replace a lost copy by one with another name.
    func firstNames(of current: [Named]) throws -> [Named] {
        try withFirstNames { names in current.map { ($0.id, names[$0.id] ?? $0.name) } }
    }

    /// Logs the items that came while there was no key to the log, so that each has a first name from now on.
    func catchUp(on listings: [(id: ItemID, listing: ItemMetadata)]) throws {
        let unlogged = try withFirstNames { names in listings.filter { names[$0.id] == nil } }
        let date = scheduler.date
        try append(unlogged.map { LogLine(date: date, .added, by: $1.adder, item: $0, name: $1.name) }, durably: true)
    }

    private func withFirstNames<Value>(_ body: ([ItemID: [UInt8]]) -> Value) throws -> Value {
        try firstNames.withLock { names in
            if names == nil {
                var found: [ItemID: [UInt8]] = [:]
                let end = try items.readLog(keys: keys.logKeys()) { Self.learn($0, into: &found) }
                unreadableEnd.withLock { $0 = end }
                names = found
            }
            return body(names ?? [:])
        }
    }

    func entries() throws -> [LogEntry] {
        var entries: [LogEntry] = []
        try survey(choosing: nil, while: { true }).forEach(inPlace: false) {
            entries.append($0)
            return true
        }
        return entries
    }

    func survey(choosing choice: (known: Set<ItemID>, test: LogSurvey.NameTest)?, while goesOn: () -> Bool) throws
        -> LogSurvey
    {
        let source: LogSurvey.Source = { [items, keys] goesOn, take in
            try items.readLog(
                keys: keys.logKeys(), while: { goesOn() && (try? keys.checkUnwiped()) != nil }, each: take)
            try keys.checkUnwiped()
        }
        return try LogSurvey(of: source, side: side, choice: choice, while: goesOn, removalDate: removalDate)
    }

    func wipe() { scheduler.spawn("forget") { self.firstNames.withLock { $0 = [:] } } }

    /// A closed safe has no key to its log, so its removals get their lines now, under the names that the log last knew.
    private func takeInClosedRemovals() throws {
        let closed = ClosedRemovals(of: items)
        guard let notes = try closed.notes() else { return }
        var names = Dictionary(notes.map { ($0.item, [UInt8]()) }, uniquingKeysWith: { first, _ in first })
        try items.readLog(keys: keys.logKeys()) { line in
            guard let known = names[line.item] else { return }
            if line.action == .removed {
                names[line.item] = nil
            } else if line.action == .renamed || known.isEmpty {
                names[line.item] = line.name
            }
        }
        let lines = notes.compactMap { note -> LogLine? in
            guard let name = names.removeValue(forKey: note.item), let date = removalDate(of: note.item) else {
                return nil
            }
            return LogLine(date: date, .removed, by: note.isByPartner ? side.other : side, item: note.item, name: name)
        }
        try append(lines, durably: true)
        try closed.clear()
    }

    private func removalDate(of id: ItemID) -> Int64? {
        items.look { $0.itemRows[id].flatMap { $0.standing == .removed ? $0.date : nil } }
    }

    private func lines(
        _ action: LogLine.Action, by actor: LogEntry.Actor, _ named: [Named], about matter: LogLine.Matter? = nil
    ) -> [LogLine] {
        let (date, side) = (scheduler.date, side(of: actor))
        return named.map { LogLine(date: date, action, by: side, item: $0.id, name: $0.name, about: matter) }
    }

    private func append(_ lines: [LogLine], durably: Bool) throws {
        guard !lines.isEmpty else { return }
        try firstNames.withLock { names in
            if var known = names.take() {
                for line in lines { Self.learn(line, into: &known) }
                names = known
            }
            guard let key = try keys.logKeys().first else { return }
            try items.appendToLog(lines, key: key, durably: durably)
            if durably { marks.withLock { try? $0?.cover() } }
        }
    }

    private static func learn(_ line: LogLine, into names: inout [ItemID: [UInt8]]) {
        if line.action == .added && names[line.item] == nil { names[line.item] = line.name }
    }

    private func side(of actor: LogEntry.Actor) -> Side? { actor == .you ? side : actor == .partner ? side.other : nil }
}
