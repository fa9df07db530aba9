import PairSafeCrypto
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

extension ItemID {
    var described: String { "\(isRecord ? "record" : "item") \(hex)" }
}
