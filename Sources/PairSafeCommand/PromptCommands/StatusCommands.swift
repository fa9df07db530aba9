import PairSafe

/// The commands that show or change how a safe stands.
struct StatusCommands {
    static let limitOfNearby: Output = .notice(
        "nearby", "The nearby rule guards against opening from afar by accident. It is no proof of distance.")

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
                "round_trip_ms": roundTrip, "post_quantum": status.isPostQuantum,
            ])
        let transit = tally([(status.toSend, "to send"), (status.toReceive, "to receive")])
        let lines = [
            "Safe:     \(safe.name), open with \(safe.partner) (round trip \(roundTrip) ms)",
            "Items:    \(status.items) (\(byteCount(status.bytes)))",
            "Transit:  " + (transit.isEmpty ? "nothing" : transit),
            "Rekeyed:  " + (status.epoch == 0 ? "never" : counted(status.epoch, "time")),
            "Channel:  "
                + (status.lackOfPostQuantum.map { "not post-quantum: \($0)" } ?? "post-quantum (X25519 with ML-KEM)"),
        ]
        showRules(of: status, in: event, below: lines)
    }

    func policy(_ words: [String]) async throws {
        switch words {
        case [], ["export"], ["reads"], ["nearby"]: break
        case ["nearby", "on"], ["nearby", "off"]:
            try await safe.setNearby(words[1] == "on")
            if words[1] == "on" { frontEnd.show(Self.limitOfNearby) }
        case ["export", "on"], ["export", "off"]: try await safe.setExport(allowed: words[1] == "on")
        default:
            guard words.count == 2, words[0] == "reads", let count = Int(words[1]) else {
                throw PairSafeError.usage("Usage: \(PromptCommand.policy.synopsis)")
            }
            try await safe.setReadLimit(count)
        }
        showRules(of: try safe.status(), in: JSONEvent("policy"), below: [])
    }

    private func showRules(of status: SafeStatus, in event: JSONEvent, below lines: [String]) {
        let options = status.options
        var event = event
        event.add("export", options.allowsExport)
        event.add("always_words", options.alwaysComparesWords)
        event.add("strict", options.isStrict)
        event.add("nearby", options.isNearby)
        if let limit = status.readLimit { event.add("reads", limit) }
        let rules = [
            "Kind:     "
                + (status.readLimit.map { "strict; \(counted($0, "read")) unasked at an opening" } ?? "standard"),
            "Export:   " + (options.allowsExport ? "on, with the other's yes" : "off"),
            "Words:    " + (options.alwaysComparesWords ? "at every opening" : "only for a new machine"),
            "Nearby:   " + (options.isNearby ? "on; from afar it takes words" : "off"),
        ]
        frontEnd.show(Output(event, lines + rules))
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
