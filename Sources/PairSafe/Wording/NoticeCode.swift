/// The library's own notices. The raw value is the code that programs see; a failure may also come as a notice.
package enum NoticeCode: String, Sendable {
    case accepted, asked, closed, damaged, drops, duplicate, edited, idle, inbox, kept, missing
    case organised, orphans, overruled, policy, read, reattached, received, rekeyed, removed, renamed, repaired
    case skipped, stray, synced, unpaired, downgraded
    case atOnce = "at-once"
    case attemptFailed = "attempt-failed"
    case cleanedUp = "cleaned-up"
    case emptyFolder = "empty-folder"
    case inboxFull = "inbox-full"
    case malformedCode = "malformed-code"
    case movedAway = "moved-away"
    case nameDiffers = "name-differs"
    case needsMLKEM = "needs-ml-kem"
    case needsWords = "needs-words"
    case notErased = "not-erased"
    case notMoved = "not-moved"
    case notNearby = "not-nearby"
    case notRestored = "not-restored"
    case notRevived = "not-revived"
    case notSynced = "not-synced"
    case oldCopy = "old-copy"
    case oldHalf = "old-half"
    case olderPartner = "older-partner"
    case partlyAdded = "partly-added"
    case partnerBackup = "partner-backup"
    case partnerIdle = "partner-idle"
    case partnerRenamed = "partner-renamed"
    case pinKept = "pin-kept"
    case pinMoved = "pin-moved"
    case rekeyUnfinished = "rekey-unfinished"
    case removedUnseen = "removed-unseen"
    case safeMoved = "safe-moved"
    case setAside = "set-aside"
    case unfinishedAdd = "unfinished-add"
    case unreadableFile = "unreadable-file"
    case weakerMove = "weaker-move"
    case wrongCode = "wrong-code"

    /// A quick partner's first changes can come before the safe is on the screen, and these name items.
    package var waitsForOpenSafe: Bool {
        [
            .removed, .received, .read, .organised, .edited, .atOnce, .overruled, .removedUnseen, .unfinishedAdd,
            .duplicate, .renamed,
        ].contains(self)
    }

    /// Names no item, and matters most when a lock has just cleared the screen.
    package var outlivesSafe: Bool { self == .partlyAdded }
}
