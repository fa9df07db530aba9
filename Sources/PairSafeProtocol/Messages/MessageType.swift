/// The first byte of a message. Each group counts up from its first value.
enum MessageType: UInt8, CaseIterable {
    case abort = 0x01
    case verdict, stored, ready
    case proofs = 0x10
    case greeting, wordsCommit, wordsNonce, introduction, identityProof, claims, weaker
    case agenda = 0x20
    case choice, newKeys, holding, half, openingPart, nearbySafes, dropKey
    case compare = 0x30
    case difference, entries, want, piece, lacking, settle, settled, finished, early
    case request = 0x40
    case reply, withdraw, exportAllowed, adding, readLimit, wantParts, parts, nearby, idleWarning, oneQuestion, look
    case moveShare = 0x50
    case moveProof, moveOffer, movePartners, moveSafe, moveLog

    case drops = 0x60
    case dropShares, dropGone, dropsLeft, hybridDrops
}

extension Message {
    var type: MessageType {
        switch self {
        case .abort: .abort
        case .verdict: .verdict
        case .stored: .stored
        case .ready: .ready
        case .proofs: .proofs
        case .greeting: .greeting
        case .wordsCommit: .wordsCommit
        case .wordsNonce: .wordsNonce
        case .introduction: .introduction
        case .identityProof: .identityProof
        case .claims: .claims
        case .weaker: .weaker
        case .agenda: .agenda
        case .choice: .choice
        case .newKeys: .newKeys
        case .holding: .holding
        case .half: .half
        case .openingPart: .openingPart
        case .nearbySafes: .nearbySafes
        case .dropKey: .dropKey
        case .compare: .compare
        case .difference: .difference
        case .entries: .entries
        case .want: .want
        case .piece: .piece
        case .lacking: .lacking
        case .settle: .settle
        case .settled: .settled
        case .finished: .finished
        case .early: .early
        case .request: .request
        case .reply: .reply
        case .withdraw: .withdraw
        case .exportAllowed: .exportAllowed
        case .adding: .adding
        case .readLimit: .readLimit
        case .wantParts: .wantParts
        case .parts: .parts
        case .nearby: .nearby
        case .idleWarning: .idleWarning
        case .oneQuestion: .oneQuestion
        case .look: .look
        case .moveShare: .moveShare
        case .moveProof: .moveProof
        case .moveOffer: .moveOffer
        case .movePartners: .movePartners
        case .moveSafe: .moveSafe
        case .moveLog: .moveLog
        case .drops: .drops
        case .dropShares: .dropShares
        case .dropGone: .dropGone
        case .dropsLeft: .dropsLeft
        case .hybridDrops: .hybridDrops
        }
    }
}
