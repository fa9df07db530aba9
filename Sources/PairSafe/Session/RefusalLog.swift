import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Logs requests that came to nothing, in the same way on the machine that asked and on the one that was asked.
struct RefusalLog {
    let items: ItemSet

    func note(_ request: Request, of asker: LogEntry.Actor, because reason: LogEntry.Refusal.Reason) {
        let (matter, count, ids): (LogLine.Matter, Int, [ItemID]) =
            switch request {
            case .export(let count, _, let first): (.export, count, first)
            case .read(let count, let first): (.read, count, first)
            case .revive(let ids): (.revival, ids.count, Array(ids.prefix(Request.mostItemsNamed)))
            case .mount: (.mount, 0, [])
            case .rekey: (.rekey, 0, [])
            case .allowExport: (.exportRule(isOn: true), 0, [])
            case .endNearby: (.nearbyRule(isOn: false), 0, [])
            case .raiseReadLimit(let limit): (.readLimit(limit), 0, [])
            }
        let named =
            matter == .revival
            ? (try? items.log.firstNames(of: KeptCopy.unnamed(ids[...]))) ?? [] : items.catalog.named(ids)
        let asked: LogEntry.Actor = asker == .you ? .partner : .you
        let (action, actor): (LogLine.Action, LogEntry.Actor) =
            switch reason {
            case .declined: (.declined, asked)
            case .unanswered: (.unanswered, asked)
            case .noExport: (.forbidden, asker)
            }
        items.log.note(
            action, by: actor, count == 0 ? [(.none, [])] : named, andMore: count - named.count, about: matter)
    }
}

extension Request {
    /// True if the rule on export governs it.
    var isExport: Bool {
        switch self {
        case .export, .mount: true
        case .read, .revive, .rekey, .allowExport, .endNearby, .raiseReadLimit: false
        }
    }
}
