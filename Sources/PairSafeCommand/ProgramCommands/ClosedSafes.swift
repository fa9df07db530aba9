import PairSafe

/// The commands that one person runs on safes that stay closed.
extension Context {
    func list() async throws {
        let machine = try await unlockForReading()
        defer { machine.close() }
        guard let name = invocation.names.first else { return try await listPartners(of: machine) }
        let items = try await machine.storedItems(in: machine.safe(named: name, with: invocation.partner))
        frontEnd.show(
            items.map { item in
                Output(
                    JSONEvent("item", ["id": item.id, "size": item.size, "arrived": Int(item.arrived)]),
                    ["\(item.id)  \(localDate(item.arrived))  \(byteCount(item.size))"])
            })
        frontEnd.show(
            .hint("\(counted(items.count, "item")), \(byteCount(items.lazy.map(\.size).clampedSum)) on disk."))
    }

    func remove() async throws {
        let machine = try await unlock(for: .remove)
        defer { machine.close() }
        let safe = try machine.safe(named: invocation.names[0], with: invocation.partner)
        let ids = Array(invocation.names.dropFirst())
        if frontEnd.isInteractive, !arguments.has(.yes) {
            let text = "Remove \(counted(Set(ids).count, "item")) from \(safe.name) for both of you, for good?"
            try await frontEnd.confirmRemoval(of: Set(ids).count, asking: text)
        }
        frontEnd.show(.removed(try await machine.remove(ids: ids, from: safe)))
        frontEnd.show(.hint("\(safe.partner)'s machine follows at your next \"pairsafe sync\" or opening."))
    }

    func verify() async throws -> ExitStatus {
        let machine = try await unlock(for: .verify)
        defer { machine.close() }
        let partners = Set(try chosenPartners(of: machine).map(\.name))
        let safes =
            try invocation.names.first.map { [try machine.safe(named: $0, with: invocation.partner)] }
            ?? machine.safes.filter { invocation.partner == nil || partners.contains($0.partner) }
        let report = try await machine.verify(safes, person: person)
        frontEnd.show(.verified(report))
        guard report.damaged > 0 else { return .done }
        frontEnd.show(.hint("To mend items, open the safe together and run \"verify --repair\"."))
        return .damaged
    }

    func destroy() async throws {
        let machine = try await unlock(for: .destroy)
        defer { machine.close() }
        guard let name = invocation.names.first else {
            let loss =
                "This destroys your half of every safe (\(machine.safes.count)). Nobody can ever open them again."
            try await showKnownBackups(of: machine.safes, on: machine)
            try await confirm(loss, byTyping: "destroy everything")
            try await machine.destroyAll()
            return report("destroyed", "Your half of every safe is destroyed. \"pairsafe sync\" tells your partners.")
        }
        let safe = try machine.safe(named: name, with: invocation.partner)
        let loss = "This destroys your half of \(safe.name). Neither you nor \(safe.partner) can ever open it again."
        try await showKnownBackups(of: [safe], on: machine)
        try await confirm(loss, byTyping: safe.name)
        try await machine.destroy(safe)
        let news = safe.state == .closed ? "" : " \(safe.partner) hears of it when your machines next meet."
        report("destroyed", "Your half of \(safe.name) is destroyed." + news)
    }

    func unpair() async throws {
        let machine = try await unlock(for: .unpair)
        defer { machine.close() }
        let partner = try partner(named: invocation.names[0], of: machine)
        let safes = machine.safes.filter { $0.partner == partner.name }
        let shared = counted(safes.count, "safe")
        try await showKnownBackups(of: safes, on: machine)
        try await confirm(
            "This forgets \(partner.name) and destroys your half of the \(shared) you share.", byTyping: partner.name)
        try await machine.unpair(partner.name)
        let isUntold = machine.partners.contains { $0.name == partner.name }
        report("unpaired", "Unpaired from \(partner.name)." + (isUntold ? " \"pairsafe sync\" tells them." : ""))
    }

    private func confirm(_ loss: String, byTyping phrase: String) async throws {
        if arguments.has(.yes) { return }
        frontEnd.show(.notice("no-way-back", loss, tone: .warning))
        let query = Query(topic: "destroy", text: "To go on, type \"\(phrase)\":", form: .line)
        guard case .text(let typed) = await frontEnd.ask(query), typed == phrase.trimmed else {
            throw PairSafeError(.refused, "not-confirmed", "You did not type \"\(phrase)\". Nothing was destroyed.")
        }
    }

    private func listPartners(of machine: Machine) async throws {
        let (partners, safes) = (try chosenPartners(of: machine), machine.safes)
        if partners.isEmpty {
            frontEnd.show(.hint("No partners yet. You and your partner both run \"pairsafe pair\"."))
        }
        for partner in partners {
            let shared = safes.filter { $0.partner == partner.name }
            let event = JSONEvent("partner", ["name": partner.name, "state": partner.state.rawValue])
            let remark =
                switch partner.state {
                case .paired: shared.isEmpty ? " (no safes yet)" : ""
                case .leaving: " (unpaired; \"pairsafe sync\" tells them)"
                case .gone: " (has unpaired)"
                }
            frontEnd.show(Output(event, [partner.name + remark]))
            for safe in shared { frontEnd.show(try await Self.row(for: safe, on: machine)) }
        }
    }

    private static func row(for safe: SafeInfo, on machine: Machine) async throws -> Output {
        let backup = try await backupNews(of: safe, on: machine)
        let event = JSONEvent(
            "safe",
            [
                "name": safe.name, "partner": safe.partner, "state": safe.state.rawValue,
                "export": safe.options.allowsExport, "always_words": safe.options.alwaysComparesWords,
                "strict": safe.options.isStrict, "nearby": safe.options.isNearby, "backup": backup?.state ?? "none",
                "partner_backup": safe.partnerHasBackup,
            ])
        let state =
            switch safe.state {
            case .ready: "ready"
            case .pending: "pending: both run \"pairsafe create\" again"
            case .arriving: "arriving: run the move or the restore again"
            case .moving: "moving: run the move again, or cancel it"
            case .closed: "closed: the other half is destroyed"
            }
        let rules =
            (safe.options.allowsExport ? "" : ", no export")
            + (safe.options.alwaysComparesWords ? ", always words" : "") + (safe.options.isNearby ? ", nearby" : "")
        let notes = [backup?.line, safe.partnerHasBackup ? "\(safe.partner) has a backup of their half" : nil]
        return Output(
            event,
            ["  " + padded(safe.name, to: 20) + "  " + state + rules] + notes.compactMap { $0.map { "    " + $0 } })
    }

    private func chosenPartners(of machine: Machine) throws -> [PartnerInfo] {
        try invocation.partner.map { [try partner(named: $0, of: machine)] } ?? machine.partners
    }

    private func partner(named name: String, of machine: Machine) throws -> PartnerInfo {
        if let partner = machine.partners.first(where: { $0.name == name }) { return partner }
        throw PairSafeError(
            .failed, "unknown-partner", "No partner is named \(name). \"pairsafe list\" shows them.")
    }
}
