import PairSafeCrypto
import PairSafeProtocol

/// Who has asked for what, and what the safe's policy is now.
struct Consent {
    static let mostOpenRequests: Int = 4
    /// No question comes this soon after a withdrawn one, or it could catch the yes that was meant for that.
    static let pauseAfterWithdrawal: Duration = .seconds(3)

    var allowsExport: Bool
    var readLimit: UInt32
    /// Reads beyond the limit that our person has allowed during this opening.
    var grantedReads: Int = 0
    /// The items that those questions named. A yes to one of them cannot be spent on another.
    var grantedItems: Set<ItemID> = []
    /// Removed items whose kept copies the partner may read.
    var grantedRevivals: Set<ItemID> = []
    /// Removed items that the partner is bringing back, and those that we are asking to.
    var yieldedRevivals: Set<ItemID> = []
    var ownRevivals: Set<ItemID> = []
    /// Rises whenever the read limit is lowered, which voids every yes to a read that was asked for before.
    var limitCuts: Int = 0
    var grantedReadLimit: UInt32?
    /// Rises whenever export is turned off, which voids every yes given before.
    var exportBans: Int = 0
    var lastNumber: UInt32 = 0
    /// Our requests, each with its reply once that has come.
    var replies: [UInt32: Bool?] = [:]
    /// The partner's requests that are on our screen.
    var asking: [UInt32: Cancellation] = [:]
    var quietUntil: Duration = .zero
    var hasGrantedExportOn: Bool = false
    /// The partner's latest export that our person allowed, as it was logged.
    var latestExport: (number: UInt32, named: [Logbook.Named], more: Int)?
    var hasGrantedRekey: Bool = false

    mutating func voidGrantedReads() {
        (grantedReads, grantedItems, grantedRevivals) = (0, [], [])
        limitCuts += 1
    }

    /// Records our person's yes. It is void if a rule that it would loosen was tightened while the question was open.
    /// Of two who ask to revive one item at once, the side of the initiator goes ahead.
    mutating func grant(_ request: Request, askedAt before: Consent, by side: Side) -> Bool {
        let bans = before.exportBans
        switch request {
        case .export, .mount: return exportBans == bans
        case .allowExport:
            hasGrantedExportOn = exportBans == bans
            return hasGrantedExportOn
        case .rekey: hasGrantedRekey = true
        case .read(let count, let named):
            guard limitCuts == before.limitCuts else { return false }
            grantedItems.formUnion(named)
            grantedReads = min(grantedReads + count - named.count, .max / 2)
        case .revive(let ids):
            guard limitCuts == before.limitCuts, side == .responder || ownRevivals.isDisjoint(with: ids) else {
                return false
            }
            grantedRevivals.formUnion(ids)
            yieldedRevivals.formUnion(ids)
        case .raiseReadLimit(let limit):
            guard limitCuts == before.limitCuts else { return false }
            grantedReadLimit = limit
        }
        return true
    }
}

extension Request {
    func isPossible(allowsExport: Bool, isStrict: Bool) -> Bool {
        switch self {
        case .export, .mount: allowsExport
        case .read, .raiseReadLimit: isStrict
        case .revive(let ids): !ids.isEmpty
        case .allowExport, .rekey: true
        }
    }
}
