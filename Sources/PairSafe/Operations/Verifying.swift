import PairSafeBase

struct Verifying: SafeOperation {
    let session: SafeSession
    let call: CallContext

    /// Authenticates every item; in a strict safe that would be reading, so the checksum has to do.
    /// A repair touches only a copy that failed here.
    func run(repair: Bool) throws -> VerifyReport {
        try catchUp()
        let ids = itemSet.look(\.storedIDs)
        let damaged = try findDamaged(among: ids)
        let mending = repair && !damaged.isEmpty ? try session.synchroniser.mend(damaged, during: call) : Mending()
        let mended = mending.mended
        for id in damaged {
            let name = describe(id)
            let advice =
                repair && id.isRecord
                ? "\(partner)'s machine could not supply a good copy, so it was given up."
                : repair ? "\(partner)'s machine could not supply a good copy." : "\"verify --repair\" mends it."
            if mended.contains(id) {
                person.notice(.repaired, "\(name) was mended from \(partner)'s copy.")
            } else if let obstacle = mending.obstacles[id] {
                person.notice(.damaged, "\(name) is damaged, and could not be mended. \(obstacle.message)")
            } else {
                let refusal = files.refusalMessage(for: id).map { "\(name) cannot be read. \($0)" }
                person.notice(.damaged, refusal ?? "\(name) is damaged or missing. \(advice)")
            }
        }
        if repair { try itemSet.giveUp(damaged.filter { $0.isRecord && !mended.contains($0) }) }
        try sweepOrphans(repair: repair)
        let isLogDamaged = try checkLog(repair: repair)
        return VerifyReport(
            checked: ids.count { !$0.isRecord }, repaired: mended.count,
            damaged: damaged.count - mended.count + (isLogDamaged ? 1 : 0))
    }

    func log() throws -> [LogEntry] {
        try tellOfLoss()
        return try itemSet.log.entries()
    }

    func surveyLog(ofItems test: LogSurvey.NameTest?) throws -> LogSurvey {
        try tellOfLoss()
        // The log need not know an item by its present name, such as one that shows with a number.
        let choice = try test.map { test in
            let present = try session.items() + session.trashedItems().map(\.item)
            return (known: Set(present.lazy.filter { test($0.itemID, $0.name) }.map(\.itemID)), test: test)
        }
        let survey = try itemSet.log.survey(choosing: choice) { !call.cancellation.isCancelled }
        try call.cancellation.check()
        return survey
    }

    private func tellOfLoss() throws { if let loss = try itemSet.log.loss() { person.notice(.damaged, loss.message) } }

    /// Nobody has a copy of the log, so a repair can only record the loss.
    private func checkLog(repair: Bool) throws -> Bool {
        guard try itemSet.log.loss() == .new else { return false }
        if repair { try itemSet.log.acceptLoss() }
        person.notice(.damaged, (repair ? Logbook.Loss.accepted : .new).message)
        return true
    }

    private func sweepOrphans(repair: Bool) throws {
        guard !itemSet.look(\.orphans).isEmpty else { return }
        // A record may come before its item, so all that the partner has announced must be known first.
        try session.synchroniser.awaitArrivals(during: call)
        let orphans = itemSet.look(\.orphans)
        guard !orphans.isEmpty else { return }
        if repair { try itemSet.remove(orphans, announcing: true) }
        let outcome = repair ? "They were removed." : "\"verify --repair\" removes them."
        person.notice(.orphans, "Found \(counted(orphans.count, "record")) of no item. \(outcome)")
    }

    private func describe(_ id: ItemID) -> String {
        let item = id.isRecord ? itemSet.look { $0.item(ofRecord: id) } ?? id : id
        let name = itemSet.catalog.names(of: [item]).first.map(readable)
        return id.isRecord ? "A record of \(name ?? "an item")" : name ?? "Item \(id.hex)"
    }

    private func findDamaged(among ids: [ItemID]) throws -> [ItemID] {
        var tally = Tally(
            .verifying, on: meter, items: ids.count { !$0.isRecord },
            total: itemSet.look { $0.storedBytes(of: ids) })
        defer { tally.finish() }
        func advance(_ bytes: Int) throws {
            try call.cancellation.check()
            tally.advance(by: keys.readsAreSeen ? bytes : bytes / 2)
        }
        return try ids.filter { id in
            let isWhole = try survivesReading {
                try files.checkChecksum(of: id, progress: advance)
                if id.isRecord {
                    try itemSet.records.authenticate(record: id)
                } else if !keys.readsAreSeen {
                    try files.reader(of: id).authenticate(progress: advance)
                }
            }
            return !isWhole && itemSet.look { $0.standing(of: id) } != .removed
        }
    }

}
