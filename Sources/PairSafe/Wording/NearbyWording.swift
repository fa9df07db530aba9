import PairSafeProtocol

/// Says why the nearby rule stands in the way.
enum NearbyWording {
    /// Nil if the link passed.
    static func fault(_ verdict: NearbyCheck.Verdict) -> String? {
        switch verdict {
        case .near: nil
        case .routed: "a router lies between your machines"
        case .unanswered: "no challenge came back, as when a firewall or a tunnel does not pass UDP"
        case .slow(let quickest):
            "the quickest answer took \(milliseconds(quickest)) ms, and the limit is \(milliseconds(NearbyCheck.bound))"
        }
    }

    static func tooFar(because fault: String) -> PairSafeError {
        PairSafeError(
            .refused, "not-nearby",
            "The nearby rule can be turned on only on a link that passes it, and here \(fault). Nothing was changed.")
    }

    static func unknown(to partner: String, holding safe: String? = nil) -> PairSafeError {
        let advice = safe.map { ", or both run \"pairsafe pair --reattach\", which ends that rule for \($0)" } ?? ""
        return PairSafeError(
            .refused, "older-partner",
            "\(partner)'s pairsafe does not know the nearby rule. Nothing was changed. They can update it\(advice).")
    }

    private static func milliseconds(_ time: Duration) -> Int { Int((time / .milliseconds(1)).rounded(.up)) }
}
