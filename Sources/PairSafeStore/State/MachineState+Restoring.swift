import PairSafeCrypto

/// A backup merges as a move does, except that it may be old: it must not bring back what was ended on purpose.
extension MachineState {
    /// The safes that a restore takes in, without the halves that a rekey here has replaced.
    package func restorable(from manifest: BackupManifest) -> [BackupManifest.Safe] {
        let destroyed = Set(tombstones.map(\.safe))
        return manifest.safes.filter { !destroyed.contains($0.record.id) }.map { incoming in
            guard let known = safe(incoming.record.id), let lowest = known.epochs.map(\.number).min() else {
                return incoming
            }
            let halves = incoming.halves.filter { epoch, _ in
                epoch.number > lowest || known.epochs.contains { $0.tag == epoch.tag }
            }
            return BackupManifest.Safe(incoming.record, halves: halves, settledDrops: incoming.settledDrops)
        }
    }

    /// Call once the halves of `restorable(from:)` are stored.
    package mutating func restore(_ manifest: BackupManifest) {
        let wanted = restorable(from: manifest).map(\.record)
        var ours: [PartnerID: PartnerID] = [:]
        var strangers: [KnownPartner] = []
        for var partner in manifest.partners {
            let shared = wanted.filter { $0.partner == partner.id }
            let hasEnded =
                manifest.safes.contains { $0.record.partner == partner.id }
                || tombstones.contains { $0.partner == partner.id }
            // A known partner keeps our links: the backup's may lead to a machine that has since been shut out.
            if let known = shared.compactMap({ safe($0.id)?.partner }).first ?? counterpart(of: partner)?.id {
                ours[partner.id] = known
            } else if !shared.isEmpty || !hasEnded {
                // For the same reason words are needed, even if a lost state has left this machine its identity.
                for index in partner.links.indices { partner.links[index].needsWords = true }
                strangers.append(partner)
            }
        }
        let buried = manifest.tombstones.map {
            Tombstone(safe: $0.safe, partner: ours[$0.partner] ?? $0.partner, date: $0.date)
        }
        ours.merge(adopt(partners: strangers, tombstones: buried)) { known, _ in known }
        for var incoming in wanted {
            let known = safe(incoming.id)?.epochs.map(\.tag) ?? []
            incoming.partner = ours[incoming.partner] ?? incoming.partner
            if incoming.epochs.contains(where: { !known.contains($0.tag) }) { adopt(incoming, isFromBackup: true) }
        }
    }

    /// True if taking these in would put both halves of a safe on this machine.
    package func wouldHoldBothHalves(
        of incoming: [(id: SafeID, side: Side)], partners identities: [PublicKey], own identity: PublicKey
    ) -> Bool {
        identities.contains(identity) || incoming.contains { safe($0.id)?.side == $0.side.other }
    }

    /// Ends a move or a restore of one safe, whose record came as `incoming`.
    package mutating func finishArrival(of incoming: KnownSafe) {
        let standing = incoming.standing == .arriving ? .ready : incoming.standing
        changeSafe(incoming.id) { if $0.standing == .arriving { $0.standing = standing } }
    }
}
