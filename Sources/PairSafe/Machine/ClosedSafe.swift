import PairSafeBase
import PairSafeStore

/// What one person may do to the items of a closed safe: list, remove and check them.
struct ClosedSafe: MachineOperation {
    let machine: MachineCore

    func storedItems(in safe: SafeInfo) throws -> [StoredItem] {
        let items = try store.reopened(holding: nil).items(of: store.state.safe(safe).id)
        let held = items.look { $0.itemRows.rows(.held) }
        let strays = StrayFiles(of: items)
        let foreign = strays.ids.filter { !$0.isRecord }.map {
            StoredItem(id: $0.hex, size: strays.size(of: $0) ?? 0, arrived: 0)
        }
        return (held.map { StoredItem(id: $0.hex, size: $1.size, arrived: $1.date) } + foreign).sorted {
            ($0.arrived, $0.id) < ($1.arrived, $1.id)
        }
    }

    func remove(ids texts: [String], from safe: SafeInfo) throws -> Int {
        try machine.occupied {
            let safeID = try store.state.safe(safe).id
            store.finishAcceptingDrop(in: safeID)
            let items = try store.items(of: safeID)
            let strays = items.look(\.strays).filter { !$0.isRecord }
            let known = strays.union(items.look { [.noted, .held, .missing].flatMap($0.ids) })
            let ids = try texts.map { text in
                let prefix = text.lowercased()
                if let id = ItemID(hex: prefix), known.contains(id) { return id }
                let matches = prefix.count < 4 ? [] : known.filter { $0.hex.hasPrefix(prefix) }
                guard matches.count == 1, let id = matches.first else {
                    throw PairSafeError(
                        .failed, "unknown-item",
                        "\(text) is not the ID of one item of \(safe.name), nor four or more of its first digits. "
                            + "Nothing was removed.")
                }
                return id
            }
            let (real, foreign) = (ids.filter { !strays.contains($0) }, strays.intersection(ids).sorted())
            if let twin = items.look({ $0.havingTwins(real) }).first {
                throw PairSafeError(
                    .failed, "ambiguous-item",
                    "\(twin.hex) starts like another file, and only an open safe can tell which is the real item. Nothing was removed. Use \"rm\" there."
                )
            }
            try items.forget(foreign)
            return try ClosedRemovals(of: items).remove(real, byPartner: false).count + foreign.count
        }
    }

    func verify(_ safes: [SafeInfo], call: CallContext) throws -> VerifyReport {
        var report = VerifyReport()
        let meter = ProgressMeter(call)
        for safe in try safes.map(store.state.safe) {
            func damage(_ message: String) {
                report.damaged += 1
                call.person.notice(.damaged, "\(safe.name): \(message)")
            }
            do { _ = try machine.halves(of: safe) } catch StoreError.damaged {
                damage("this machine's half is damaged or missing.")
            }
            let items = try store.reopened(holding: nil).items(of: safe.id)
            if items.wasLedgerDamaged { damage("the ledger is damaged. The next sync or opening mends it.") }
            if try !LogMarks(of: items).isLogWhole() { damage(Logbook.Loss.new.message) }
            let (ids, total) = items.look { index in
                let ids = index.storedIDs
                return (ids, index.storedBytes(of: ids))
            }
            var tally = Tally(.verifying, on: meter, items: ids.count { !$0.isRecord }, total: total)
            defer { tally.finish() }
            for id in ids {
                if !id.isRecord { report.checked += 1 }
                let isWhole = try survivesReading {
                    try items.checkChecksum(of: id) {
                        try call.cancellation.check()
                        tally.advance(by: $0)
                    }
                }
                if !isWhole {
                    damage(
                        items.refusalMessage(for: id)
                            ?? "\(id.described) is damaged or missing. Open the safe and run \"verify --repair\".")
                }
            }
        }
        return report
    }

}
