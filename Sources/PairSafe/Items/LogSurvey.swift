import PairSafeBase
import PairSafeStore

/// The log as it was at one moment, to be read through as often as wanted. It keeps no entry: only what a first pass
/// learned of the few lines whose meaning depends on later ones.
struct LogSurvey: Sendable {
    typealias NameTest = @Sendable (_ id: ItemID, _ name: [UInt8]) -> Bool
    typealias Source = @Sendable (_ goesOn: () -> Bool, _ take: (LogLine) -> Void) throws -> Void

    /// A removal that only the ledger knows, which does not say who it was.
    private struct Unlogged {
        let id: ItemID
        let date: Int64
        /// The last line that named the item.
        let lastLine: Int
    }

    /// Only the partner's latest export can be taken back, and it has no more lines than this.
    private static let recentExports: Int = 8

    private let source: Source
    private let side: Side
    private var lineCount: Int = 0
    private var unusedExports: Set<Int> = []
    /// The items whose last name a later entry needs.
    private var followed: Set<ItemID> = []
    private var unlogged: [Unlogged] = []
    /// If set, other items' entries are left out, and those about no item.
    private var chosen: Set<ItemID>?

    /// `removalDate` is nil for an item that is not removed. `choice` has items, and a test that finds more in the log.
    init(
        of source: @escaping Source, side: Side, choice: (known: Set<ItemID>, test: NameTest)?,
        while goesOn: () -> Bool, removalDate: (ItemID) -> Int64?
    ) throws {
        (self.source, self.side, chosen) = (source, side, choice?.known)
        var (exports, gone) = ([(item: ItemID, line: Int)](), [ItemID: Int]())
        try source(goesOn) { line in
            defer { lineCount += 1 }
            if line.item != .none, chosen?.contains(line.item) == false, choice?.test(line.item, line.name) == true {
                chosen?.insert(line.item)
            }
            switch line.action {
            case .exported where line.count == 0:
                guard let index = exports.lastIndex(where: { $0.item == line.item }) else { return }
                unusedExports.insert(exports.remove(at: index).line)
            case .exported where line.side == side.other:
                exports = exports.suffix(Self.recentExports - 1) + [(line.item, lineCount)]
            case .added, .renamed:
                if line.action == .renamed { followed.insert(line.item) }
                if removalDate(line.item) != nil { gone[line.item] = lineCount }
            case .removed:
                gone[line.item] = nil
            default:
                break
            }
        }
        followed.formUnion(gone.keys)
        unlogged = gone.map { Unlogged(id: $0, date: removalDate($0) ?? 0, lastLine: $1) }
            .sorted { ($0.date, $0.id) < ($1.date, $1.id) }
    }

    /// Oldest first, until `take` returns false. Removals that the log lacks come last, or else `inPlace`, by their dates.
    func forEach(inPlace: Bool = false, _ take: (LogEntry) -> Bool) throws {
        var (number, goesOn, names, waiting) = (0, true, [ItemID: [UInt8]](), unlogged[...])
        func offer(_ id: ItemID, _ entry: @autoclosure () -> LogEntry) {
            if goesOn, chosen?.contains(id) != false { goesOn = take(entry()) }
        }
        func offerUnlogged(while isDue: (Unlogged) -> Bool) {
            while let next = waiting.first, isDue(next) {
                waiting.removeFirst()
                offer(
                    next.id,
                    LogEntry(
                        date: next.date, action: .removed, actor: .unknown, id: next.id.hex, name: names[next.id] ?? [],
                        count: 1))
            }
        }
        func read(_ line: LogLine) {
            guard number < lineCount else { return }
            defer { number += 1 }
            if line.action == .exported, line.count == 0 { return }
            if inPlace, line.action == .opened { offerUnlogged { $0.date <= line.date && $0.lastLine < number } }
            var formerName: [UInt8]?
            switch line.action {
            case .added where followed.contains(line.item): names[line.item] = names[line.item] ?? line.name
            case .renamed: formerName = names.updateValue(line.name, forKey: line.item)
            case .removed: names[line.item] = nil
            default: break
            }
            offer(
                line.item,
                LogEntry(line, seenFrom: side, formerName: formerName, isUnused: unusedExports.contains(number)))
        }
        try source({ goesOn && number < lineCount }, read)
        offerUnlogged { _ in true }
    }
}

extension LogEntry {
    fileprivate init(_ line: LogLine, seenFrom side: Side, formerName: [UInt8]?, isUnused: Bool) {
        let action: Action =
            switch line.action {
            case .opened: .opened
            case .added: .added
            case .read: .read
            case .exported: isUnused ? .exportAllowed : .exported
            case .mounted: .mounted
            case .removed: .removed
            case .rekeyed: .rekeyed
            case .renamed: .renamed
            case .trashed: .trashed
            case .restored: .restored
            case .declined, .unanswered, .forbidden: .refused
            case .ruleChanged: .policy
            case .discarded: .discarded
            }
        self.init(
            date: line.date, action: action, actor: line.side == nil ? .both : line.side == side ? .you : .partner,
            id: line.item == .none ? nil : line.item.hex, name: line.name, count: line.count, formerName: formerName)
        guard let matter = line.matter else { return }
        let request: Refusal.Kind
        switch matter {
        case .export: request = .export
        case .mount: request = .mount
        case .read: request = .read
        case .rekey: request = .rekey
        case .revival: request = .restore
        case .exportRule(let isOn): (request, rule) = (.policy, .export(isOn: isOn))
        case .nearbyRule(let isOn): (request, rule) = (.policy, .nearby(isOn: isOn))
        case .readLimit(let limit): (request, rule) = (.policy, .reads(limit: Int(limit)))
        }
        guard action == .refused else { return }
        refusal = Refusal(
            request: request,
            reason: line.action == .declined ? .declined : line.action == .unanswered ? .unanswered : .noExport)
    }
}
