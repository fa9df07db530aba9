import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// False if `read` met a stored item that is rotten, missing or on a bad sector. Any other error passes through.
func survivesReading(_ read: () throws -> Void) throws -> Bool {
    do {
        try read()
        return true
    } catch StoreError.damaged, StoreError.newerVersion {
        // An item's version is not yet authenticated when it is read, so a newer one may equally be rot.
        return false
    } catch let error as SystemError where error.isUnreadable {
        return false
    }
}

/// Unlike `survivesReading`, this is about the bytes alone: a file that could not be read may be a good one.
func failsToAuthenticate(_ read: () throws -> Void) throws -> Bool {
    var wasRead = true
    let isWhole = try survivesReading {
        do {
            try read()
        } catch let error as SystemError {
            wasRead = !error.isForbidden && !error.isBadSector
            throw error
        }
    }
    return !isWhole && wasRead
}

extension ItemStore {
    /// What to say, in place of "damaged", of a file that this machine's user may not read.
    func refusalMessage(for id: ItemID) -> String? { refusal(toRead: id).map { PairSafeError(explaining: $0).message } }

    func reportDamage(to person: any BlockingPerson, in safe: String) {
        if wasLedgerDamaged {
            person.notice(
                .damaged,
                "Part of the ledger of \(safe) was damaged. It is being rebuilt from the items and the partner's.")
        }
        guard case let missing = look({ $0.itemRows.count(.missing) }), missing > 0 else { return }
        person.notice(
            .missing, "\(safe) is missing the files of \(counted(missing, "item")). The partner's copies are fetched.")
    }
}

extension ItemID {
    var described: String { "\(isRecord ? "record" : "item") \(hex)" }
}

extension Inbox {
    /// The drop then counts as missing, so the next meeting fetches the partner's copy.
    func setAside(_ id: ItemID, telling person: any BlockingPerson) throws {
        try drops.setDamagedCopyAside(id)
        person.notice(
            .damaged,
            "Your drop \(id.hex) is damaged. If it was synced, the next opening mends it; if not, drop the file again.")
    }
}
