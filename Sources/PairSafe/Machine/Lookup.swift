import PairSafeStore

/// Finding partners and safes by the names that people type.
extension MachineState {
    func partner(named name: String) throws -> KnownPartner {
        if let partner = partners.first(where: { $0.name == name }) { return partner }
        throw PairSafeError(.failed, "unknown-partner", "No partner is named \(name). \"pairsafe list\" shows them.")
    }

    func safe(named name: String, with partnerName: String?) throws -> KnownSafe {
        let partner = try partnerName.map(partner(named:))
        let matches = safes.filter { $0.name == name && (partner == nil || $0.partner == partner?.id) }
        guard let match = matches.first else {
            throw PairSafeError(.failed, "unknown-safe", "No safe is named \(name). \"pairsafe list\" shows them.")
        }
        guard matches.count == 1 else {
            let names = matches.map(partnerName(of:)).joined(separator: ", ")
            throw PairSafeError(
                .usage, "ambiguous-safe", "Several partners share a safe named \(name): \(names). Add --with.")
        }
        return match
    }

    func safe(_ info: SafeInfo) throws -> KnownSafe { try safe(named: info.name, with: info.partner) }

    func partnerName(of safe: KnownSafe) -> String { partner(safe.partner)?.name ?? "" }

    /// The named partner, or else all who may come.
    func partnersToMeet(named name: String?, includingLeaving: Bool) throws -> [KnownPartner] {
        let named = try name.map { [try partner(named: $0)] } ?? partners
        let usable = named.filter { includingLeaving || $0.standing != .leaving }
        guard !usable.isEmpty else {
            throw PairSafeError(
                .failed, "no-partner", "This machine has no partner to meet. Both run \"pairsafe pair\" first.")
        }
        return usable
    }

    func info(_ partner: KnownPartner) -> PartnerInfo {
        let state: PartnerInfo.State =
            switch partner.standing {
            case .paired: .paired
            case .leaving: .leaving
            case .gone: .gone
            }
        return PartnerInfo(name: partner.name, state: state)
    }

    func info(_ safe: KnownSafe) -> SafeInfo {
        let state: SafeInfo.State =
            switch safe.standing {
            case .pending: .pending
            case .ready: .ready
            case .arriving: .arriving
            case .closed: .closed
            }
        return SafeInfo(
            name: safe.name, partner: partnerName(of: safe), state: movingTo == nil ? state : .moving,
            options: SafeOptions(safe.rules), partnerHasBackup: recovery.backedUpByPartner.contains(safe.id))
    }
}
