import PairSafe

/// The commands that show or change how a safe stands.
struct StatusCommands {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func showStatus() throws {
        let status = try safe.status()
        let roundTrip = Int((status.roundTrip / .milliseconds(1)).rounded())
        let event = JSONEvent(
            "status",
            [
                "safe": safe.name, "partner": safe.partner, "items": status.items, "bytes": status.bytes,
                "to_send": status.toSend, "to_receive": status.toReceive, "epoch": status.epoch,
                "round_trip_ms": roundTrip,
            ])
        let transit = tally([(status.toSend, "to send"), (status.toReceive, "to receive")])
        let lines = [
            "Safe:     \(safe.name), open with \(safe.partner) (round trip \(roundTrip) ms)",
            "Items:    \(status.items) (\(byteCount(status.bytes)))",
            "Transit:  " + (transit.isEmpty ? "nothing" : transit),
            "Rekeyed:  " + (status.epoch == 0 ? "never" : counted(status.epoch, "time")),
        ]
        showRules(of: status, in: event, below: lines)
    }

    func policy(_ words: [String]) async throws {
        switch words {
        case [], ["export"], ["reads"]: break
        case ["export", "on"], ["export", "off"]: try await safe.setExport(allowed: words[1] == "on")
        default:
            guard words.count == 2, words[0] == "reads", let count = Int(words[1]) else {
                throw PairSafeError.usage("Usage: \(PromptCommand.policy.synopsis)")
            }
            try await safe.setReadLimit(count)
        }
        showRules(of: try safe.status(), in: JSONEvent("policy"), below: [])
    }

    func showLog() async throws { await frontEnd.page(try await safe.log().map(row(for:))) }

    private func showRules(of status: SafeStatus, in event: JSONEvent, below lines: [String]) {
        let options = status.options
        var event = event
        event.add("export", options.allowsExport)
        event.add("always_words", options.alwaysComparesWords)
        event.add("strict", options.isStrict)
        if let limit = status.readLimit { event.add("reads", limit) }
        let rules = [
            "Kind:     "
                + (status.readLimit.map { "strict; \(counted($0, "read")) unasked at an opening" } ?? "standard"),
            "Export:   " + (options.allowsExport ? "on, with the other's yes" : "off"),
            "Words:    " + (options.alwaysComparesWords ? "at every opening" : "only for a new machine"),
        ]
        frontEnd.show(Output(event, lines + rules))
    }

    private func row(for entry: LogEntry) -> Output {
        var event = JSONEvent(
            "log", ["date": Int(entry.date), "action": entry.action.rawValue, "by": entry.actor.rawValue])
        var what = "the safe"
        if let id = entry.id {
            what = readable(entry.name)
            event.add("id", id)
            event.add("name", what)
            if let former = entry.formerName.map(readable) {
                event.add("former_name", former)
                what = "\(former) to \(what)"
            }
        } else if entry.action == .exported || entry.action == .exportAllowed {
            what = counted(entry.count, "more item")
            event.add("items", entry.count)
        }
        let who =
            switch entry.actor {
            case .you: "you"
            case .partner: safe.partner
            case .both: "you and \(safe.partner)"
            case .unknown: "while it was closed, one of you"
            }
        // This machine sees only its own yes to the partner's export.
        let deed =
            switch (entry.action, entry.actor) {
            case (.exported, .partner): "was allowed to export \(what)"
            case (.exportAllowed, _): "was allowed to export \(what), and wrote nothing"
            default: "\(entry.action.rawValue) \(what)"
            }
        return Output(event, ["\(localDate(entry.date))  \(who) \(deed)"])
    }

    func sync() async throws {
        try await safe.sync()
        frontEnd.show(.notice("synced", "Both machines hold the same items.", tone: .result))
    }

    func verify(repair: Bool) async throws -> Bool {
        let report = try await safe.verify(repair: repair)
        frontEnd.show(.verified(report))
        if report.damaged > 0, !repair {
            frontEnd.show(.hint("\"verify --repair\" mends them from \(safe.partner)'s copy."))
        }
        return report.damaged == 0
    }
}
