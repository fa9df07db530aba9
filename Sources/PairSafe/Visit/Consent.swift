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
    /// Removed items that the partner may read from a backup.
    var grantedRevivals: Set<ItemID> = []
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
    var hasGrantedRekey: Bool = false

    /// Records our person's yes. It is void if export was turned off while the question was open.
    mutating func grant(_ request: Request, askedAtBans bans: Int) -> Bool {
        switch request {
        case .export, .mount: return exportBans == bans
        case .allowExport:
            hasGrantedExportOn = exportBans == bans
            return hasGrantedExportOn
        case .rekey: hasGrantedRekey = true
        case .read(let count, let named):
            grantedItems.formUnion(named)
            grantedReads = min(grantedReads + count - named.count, .max / 2)
        case .revive(let ids): grantedRevivals.formUnion(ids)
        case .raiseReadLimit(let limit): grantedReadLimit = limit
        }
        return true
    }
}

extension Request {
    func isPossible(allowsExport: Bool, isStrict: Bool) -> Bool {
        switch self {
        case .export, .mount: allowsExport
        case .read, .raiseReadLimit: isStrict
        case .allowExport, .rekey, .revive: true
        }
    }
}
