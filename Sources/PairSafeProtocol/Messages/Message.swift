import PairSafeCrypto

/// Everything that one machine can say to another once the channel is up.
package enum Message: Equatable, Sendable {
    // Any time.
    case abort(AbortReason)
    case verdict(Bool)
    /// What we last agreed on is durable here.
    case stored
    /// We heard that it is durable there, and have acted on it.
    case ready

    // Knowing each other.
    case proofs([[UInt8]])
    case greeting(needsWords: Bool)
    case wordsCommit([UInt8])
    case wordsNonce([UInt8])
    case introduction(Introduction)
    case identityProof([UInt8])
    case claims([Claim])
    /// We have met with more protection before.
    case weaker

    // Opening a safe.
    case agenda(Agenda)
    case choice(SafeID)
    case newKeys(HalfPublicKeys)
    case holding(signature: [UInt8])
    case half(wrapped: [UInt8])
    /// Takes the place of `half` in a strict safe.
    case openingPart(wrapped: [UInt8])
    case nearbySafes(NearbySafes)
    case dropKey(EncapsulationKey)

    // Evening out the two sets.
    case compare(Prefix, Fingerprint)
    case difference(Difference)
    case entries([SetEntry])
    case want([Want])
    case piece(ItemID, ArraySlice<UInt8>)
    case lacking(ItemID)
    case settle(Fingerprint)
    case settled(Fingerprint)
    case finished
    /// Bytes of an item that is still being added.
    case early(SetEntry, offset: Int, ArraySlice<UInt8>)

    // While a safe is open.
    case request(UInt32, Request)
    case reply(UInt32, isGranted: Bool)
    case withdraw(UInt32)
    case exportAllowed(Bool)
    case adding(items: Int, done: Int, total: Int)
    case readLimit(UInt32)
    case wantParts(UInt32, PartRequest)
    /// One for each item asked for, nil where refused; or none at all, if the person must be asked first.
    case parts(UInt32, [[UInt8]?])
    case nearby(Bool)
    case idleWarning(seconds: UInt8)
    /// A yes to our next request, which is to export one item, is to cover reading it too.
    case oneQuestion
    case look(SharedLook)

    // Moving.
    case moveShare([UInt8])
    case moveProof([UInt8])
    case moveOffer(MoveOffer)
    case movePartners(records: [UInt8])
    case moveSafe(record: [UInt8], halves: [[UInt8]])
    /// The next bytes of the safe's sealed log; none at its end.
    case moveLog([UInt8])

    // The inbox.
    case drops([WaitingDrop])
    /// Our person's yes.
    case dropShares([OfferedShare], asksAgain: Bool)
    case dropGone(ItemID, receipt: ItemID)
    case dropsLeft
    /// Takes the place of `drops` on a hybrid connection.
    case hybridDrops([WaitingDrop])
}

/// Why a machine gives up, told so that the other person is not left guessing.
package enum AbortReason: UInt8, Sendable {
    case failed = 1
    case damaged = 2
    case diskFull = 3
    case declined = 4
    case cancelled = 5
    case unanswered = 6
    case holdsOtherHalf = 7
    case limit = 8
    case weaker = 9
}

/// Something that raises the risk to an open safe, and so needs the other person's yes.
package enum Request: Equatable, Sendable {
    package static let mostItemsNamed: Int = 5

    /// `first` lets the other machine name some of the items from its own records.
    case export(count: Int, bytes: Int, first: [ItemID])
    case allowExport
    case rekey
    case mount
    case read(count: Int, first: [ItemID])
    case raiseReadLimit(UInt32)
    /// To read these removed items from a backup, and add them again as new ones.
    case revive([ItemID])
    case endNearby
}
