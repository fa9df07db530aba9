import PairSafeCrypto
import PairSafeProtocol

/// Says what a connection with a partner lacks, and whose machine is the cause.
struct ProtectionWording {
    static let remedy: String = "ML-KEM comes with OpenSSL 3.5 or later, as in Debian 13."

    let session: Session
    /// What this machine offers.
    let own: Protection
    let partner: String

    /// Nil on a hybrid connection.
    var lack: String? {
        switch (session.protection, own == .hybrid, session.peerHasMLKEM) {
        case (.hybrid, _, _): nil
        case (.classical, true, _): "\(partner) has an older pairsafe"
        case (.classical, false, _): "\(partner) has an older pairsafe, and this machine lacks ML-KEM"
        case (.extended, true, _): "\(partner)'s machine lacks ML-KEM"
        case (.extended, false, true): "this machine lacks ML-KEM"
        case (.extended, false, false): "both machines lack ML-KEM"
        }
    }

    var olderPartner: String {
        "\(partner) has an older pairsafe. Until they update it, a stolen copy of your files could pose as them, a "
            + "recording is not safe from a future quantum computer, and there is no nearby rule. All else works."
    }

    var olderThanBefore: PairSafeError {
        PairSafeError(
            .refused, .downgrade,
            "A machine answered as \(partner) with an older pairsafe than \(partner) had before. It could be a stolen "
                + "copy of your own files. Nothing was changed. If \(partner) really went back, they can update, or "
                + "both run \"pairsafe pair --reattach\".")
    }

    func weakerSync(isLeaving: Bool) -> PairSafeError {
        let advice =
            isLeaving
            ? "Tell them yourself that you have unpaired, and run \"pairsafe unpair\" again to forget them."
            : "To go on without it, both run \"pairsafe open\" and say yes. \(Self.remedy)"
        return PairSafeError(.refused, .downgrade, "\(loss) Nothing was synced. \(advice)")
    }

    func downgrade(withWords: Bool) -> Decision {
        let question = withWords ? "Do the words match, and do you want to go on without it?" : "Go on without it?"
        return Decision(
            question: Question(.downgrade, "\(loss) \(question)"),
            refusal: PairSafeError(
                .refused, .downgrade,
                "\(loss) Nothing was changed. Going on without it takes a yes from both; a script gives it with "
                    + "--allow downgrade. \(Self.remedy)"))
    }

    private var loss: String {
        let threat = session.protection == .classical ? "a stolen copy of your files" : "a future quantum computer"
        return "You and \(partner) had protection against \(threat), but now \(lack ?? "it is gone")."
    }
}
