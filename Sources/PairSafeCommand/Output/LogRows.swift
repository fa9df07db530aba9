import PairSafe

/// What `log` shows.
struct LogRows: Sendable {
    let partner: String

    func row(for entry: LogEntry) -> Output {
        Output(event(for: entry), ["\(localDate(entry.date))  \(sentence(for: entry))"])
    }

    private func event(for entry: LogEntry) -> JSONEvent {
        var event = JSONEvent(
            "log", ["date": Int(entry.date), "action": entry.action.rawValue, "by": entry.actor.rawValue])
        if let id = entry.id {
            event.add("id", id)
            event.add("name", readable(entry.name))
            if let former = entry.formerName { event.add("former_name", readable(former)) }
        } else if standsForUnnamedItems(entry) {
            event.add("items", entry.count)
        }
        if let refusal = entry.refusal {
            event.add("request", refusal.request.rawValue)
            event.add("reason", refusal.reason.rawValue)
        }
        switch entry.rule {
        case .export(let isOn): event.add("export", isOn)
        case .nearby(let isOn): event.add("nearby", isOn)
        case .reads(let limit): event.add("reads", limit)
        case nil: break
        }
        return event
    }

    private func standsForUnnamedItems(_ entry: LogEntry) -> Bool {
        [.exported, .exportAllowed].contains(entry.action)
            || [.export, .read, .restore].contains(entry.refusal?.request)
    }

    private func sentence(for entry: LogEntry) -> String {
        let what = object(of: entry)
        let who =
            switch entry.actor {
            case .you: "you"
            case .partner: partner
            case .both: "you and \(partner)"
            case .unknown: "while it was closed, one of you"
            }
        if let refusal = entry.refusal {
            let verb = refusal.request == .restore ? "bring back" : refusal.request.rawValue
            let wish = entry.rule.map { change(of: $0, isDone: false) } ?? "\(verb) \(what)"
            return switch refusal.reason {
            case .declined: "\(who) refused to let \(entry.actor == .you ? partner : "you") \(wish)"
            case .unanswered:
                "\(who) did not answer \(entry.actor == .you ? partner + "'s" : "your") request to \(wish)"
            case .noExport: "\(who) tried to \(wish), which the safe refused: export is off"
            }
        }
        if let rule = entry.rule { return "\(who) \(change(of: rule, isDone: true))" }
        // This machine sees only its own yes to the partner's export.
        return switch (entry.action, entry.actor) {
        case (.exported, .partner): "\(who) was allowed to export \(what)"
        case (.exportAllowed, _): "\(who) was allowed to export \(what), and wrote nothing"
        case (.discarded, _): "\(who) discarded the kept copy of \(what)"
        default: "\(who) \(entry.action.rawValue) \(what)"
        }
    }

    private func object(of entry: LogEntry) -> String {
        guard let id = entry.id else {
            return standsForUnnamedItems(entry) ? counted(entry.count, "more item") : "the safe"
        }
        let name = entry.name.isEmpty ? "item \(id)" : readable(entry.name)
        return entry.formerName.map { "\(readable($0)) to \(name)" } ?? name
    }

    private func change(of rule: LogEntry.Rule, isDone: Bool) -> String {
        let turn = isDone ? "turned" : "turn"
        return switch rule {
        case .export(let isOn): "\(turn) export \(isOn ? "on" : "off")"
        case .nearby(let isOn): "\(turn) the nearby rule \(isOn ? "on" : "off")"
        case .reads(let limit): "set the limit on reads to \(limit)"
        }
    }
}
