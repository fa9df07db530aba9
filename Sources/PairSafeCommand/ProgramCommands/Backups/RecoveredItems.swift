import PairSafe

extension FrontEnd {
    /// Follows `restore --removed`, at the start of the next opening. Returns false if it failed.
    func offerRecoveredItems(in safe: OpenSafe) async -> Bool {
        do {
            guard let report = try await safe.offerRecoveredItems() else { return true }
            if report.added > 0 {
                let event = JSONEvent("revived", ["items": report.added, "bytes": report.bytes])
                show(Output(event, ["Added \(counted(report.added, "item")) from the backup again."]))
            }
            return report.skipped == 0
        } catch {
            // The items stay on offer, so a partner who leaves first is no failure.
            if safe.lockReason != nil { return true }
            show(.error(.describing(error)))
            return false
        }
    }
}
