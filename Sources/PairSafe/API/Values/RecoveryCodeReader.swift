import PairSafeCrypto

/// Gathers a recovery code, or enough of its cards, from what people type or saved, in any case and spacing.
public struct RecoveryCodeReader: Sendable {
    /// Nil until the code, or enough cards of one set, have been read.
    public private(set) var code: RecoveryCode?
    /// Each set's cards. The first card typed may be the stray one, so no set is ruled out.
    private var sets: [[Share]] = []

    /// Starts with nothing read.
    public init() {}

    /// How many more cards the fullest set needs; nil before the first card.
    public var cardsMissing: Int? { fullest.map { max($0[0].needed - $0.count, 0) } }

    private var fullest: [Share]? { sets.min { $0[0].needed - $0.count < $1[0].needed - $1.count } }

    /// Takes in every code and card in UTF-8 text, or UTF-16 behind a byte-order mark. Returns what is wrong with
    /// it, naming each card that is mistyped, repeated or from another set. That does not undo the rest.
    public mutating func read(_ bytes: UnsafeRawBufferPointer) -> [PairSafeError] {
        guard let found = try? Transcription(bytes) else { return [Self.unrecognised] }
        if found.code == nil && found.shares.isEmpty && found.typos.isEmpty { return [Self.unrecognised] }
        let hasLines = bytes.dropLast(2).contains { $0 == 0x0a || $0 == 0x0d }
        var problems = found.code == nil ? found.typos.map { Self.mistyped($0, namingLine: hasLines) } : []
        for share in found.shares {
            if let repeated = add(share) { problems.append(repeated) }
        }
        if let set = fullest, !found.shares.isEmpty {
            problems += sets.joined().filter { !$0.isOfSameSet(as: set[0]) }.map { Self.stray($0, among: set[0]) }
            if cardsMissing == 0 { code = RecoveryCode(secret: Share.join(set)) }
        }
        code = code ?? found.code.map(RecoveryCode.init)
        return problems
    }

    private mutating func add(_ share: Share) -> PairSafeError? {
        guard let index = sets.firstIndex(where: { $0[0].isOfSameSet(as: share) }) else {
            sets.append([share])
            return nil
        }
        if sets[index].contains(where: { $0.number == share.number }) {
            return PairSafeError(.wrongPassphrase, "repeated-card", "Card \(share.number) was given twice.")
        }
        sets[index].append(share)
        return nil
    }

    private static let unrecognised: PairSafeError = PairSafeError(
        .wrongPassphrase, .noCode,
        "That is no recovery code (9 groups of 4 letters and digits) and no card (11 groups, starting with C).")

    private static func mistyped(_ typo: Transcription.Typo, namingLine: Bool) -> PairSafeError {
        let place = namingLine ? " on line \(typo.line)" : ""
        let (code, what) =
            typo.card.map { ("mistyped-card", "Card \($0)") } ?? ("mistyped-code", "The recovery code or card")
        return PairSafeError(
            .wrongPassphrase, code, "\(what)\(place) is mistyped: a character is wrong, missing or too many.")
    }

    private static func stray(_ share: Share, among other: Share) -> PairSafeError {
        PairSafeError(
            .wrongPassphrase, "other-set",
            "Card \(share.number) of set \(share.set) is from another set than card \(other.number) of set "
                + "\(other.set). Cards work only with those that were made with them.")
    }
}
