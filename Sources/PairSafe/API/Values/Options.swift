import PairSafeBase

/// How to find the other machine.
public struct Rendezvous: Sendable {
    /// The ways to get a connection.
    @nonexhaustive
    public enum Route: Equatable, Sendable {
        /// Advertise and browse by mDNS, on one interface or all, listening on a fixed port or any.
        case discover(interface: String?, port: UInt16?)
        /// Wait to be dialled, on one address or all. Port 0 means any free one.
        case listen(address: String?, port: UInt16)
        /// Dial until the timeout.
        case connect(host: String, port: UInt16)
    }

    /// How to get a connection.
    public var route: Route
    /// How long to wait for the other machine, and for each answer of either person.
    public var timeout: Duration

    /// By default: discovery on every interface, for two minutes.
    public init(route: Route = .discover(interface: nil, port: nil), timeout: Duration = .seconds(120)) {
        self.route = route
        self.timeout = timeout
    }
}

/// The rules of a new safe, which both people must choose alike.
public struct SafeOptions: Equatable, Sendable {
    /// False if the safe refuses every export.
    public var allowsExport: Bool
    /// True if words are compared at every opening.
    public var alwaysComparesWords: Bool
    /// True if the halves never leave their machines, so that a partner can keep only what they were seen to open.
    public var isStrict: Bool
    /// True if the safe opens without words only on a short link. It guards against accidents, and proves no distance.
    public var isNearby: Bool = false

    /// By default: a standard safe, exports with the partner's yes, and no words.
    public init(allowsExport: Bool = true, alwaysComparesWords: Bool = false, isStrict: Bool = false) {
        self.isStrict = isStrict
        self.allowsExport = allowsExport
        self.alwaysComparesWords = alwaysComparesWords
    }
}

extension SafeOptions {
    init(_ rules: SafeRules) {
        self.init(
            allowsExport: rules.allowsExport, alwaysComparesWords: rules.alwaysComparesWords,
            isStrict: rules.kind == .strict)
        isNearby = rules.isNearby
    }

    var rules: SafeRules {
        var rules = SafeRules(
            kind: isStrict ? .strict : .standard, allowsExport: allowsExport, alwaysComparesWords: alwaysComparesWords)
        rules.isNearby = isNearby
        return rules
    }
}
