import PairSafeCrypto

/// How records from a pairing, a new machine or a move join those that are already here. Nothing is ever dropped
/// that a half depends on.
extension MachineState {
    /// Records a link that two people have just confirmed. It takes over the partners in `replacing`, and any with
    /// the same identity; their other links are kept only if named in `keeping`, and then need words.
    package mutating func link(
        _ link: PartnerLink, name: String, replacing: [PartnerID] = [], keeping: [PartnerLink] = []
    ) -> PartnerID {
        let same = partners.filter { replacing.contains($0.id) || $0.links.contains(where: link.isSameLink) }
        var partner = same.first ?? KnownPartner(name: name, link: link)
        let others = (replacing.isEmpty ? same.flatMap(\.links) : keeping).filter { !$0.isSameLink(as: link) }
        let retired = others.map { PartnerLink(identity: $0.identity, handover: $0.handover, needsWords: true) }
        partner.links = Array(([link] + retired).prefix(Limits.linksPerPartner))
        partner.protection = same.map(\.protection).max() ?? .classical
        if same.contains(where: { $0.standing == .paired }) || replacing.isEmpty { partner.standing = .paired }

        let position = partners.firstIndex { $0.id == partner.id } ?? partners.count
        partners.removeAll { record in same.contains { $0.id == record.id } }
        partners.insert(partner, at: min(position, partners.count))
        for old in same { hand(safes(with: old.id).map(\.id), andTombstonesOf: old.id, to: partner.id) }
        makeNamesUnique()
        return partner.id
    }

    /// Takes the name that a partner's new machine gives, unless another partner has it. Returns whether it is news.
    package mutating func rename(_ id: PartnerID, to name: String) -> Bool {
        guard let old = partner(id)?.name, !old.hasPrefix(name + " ("), !partners.contains(where: { $0.name == name })
        else { return false }
        changePartner(id) { $0.name = name }
        return true
    }

    /// Lets safes follow a new pairing. An old partner who is left with no safe is forgotten, and their name passes on.
    package mutating func reattach(_ moved: [SafeID], to partner: PartnerID, named name: String) {
        let former = Set(moved.compactMap { safe($0)?.partner }).subtracting([partner])
        hand(moved, andTombstonesOf: nil, to: partner)
        for id in moved { changeSafe(id) { $0.advisesRekey = true } }
        for old in former where safes(with: old).isEmpty {
            hand([], andTombstonesOf: old, to: partner)
            partners.removeAll { $0.id == old }
        }
        if !partners.contains(where: { $0.name == name }) { changePartner(partner) { $0.name = name } }
        makeNamesUnique()
    }

    /// A new safe keeps the name that both chose; an older one of that name gets a number.
    package mutating func insert(_ safe: KnownSafe) {
        safes.insert(safe, at: 0)
        makeNamesUnique()
    }

    /// Takes in an old machine's partners and tombstones. Returns our ID for each of its partners.
    package mutating func adopt(partners incoming: [KnownPartner], tombstones buried: [Tombstone]) -> [PartnerID:
        PartnerID]
    {
        var ours: [PartnerID: PartnerID] = [:]
        for partner in incoming {
            let known = counterpart(of: partner)
            ours[partner.id] = known?.id ?? partner.id
            guard let known else {
                partners.append(partner)
                continue
            }
            let extra = known.links.filter { !partner.links.contains(where: $0.isSameLink) }
            changePartner(known.id) {
                // Either machine may have the newer link, so the newest of each comes before any older one.
                let links = partner.links.prefix(1) + extra.prefix(1) + partner.links.dropFirst() + extra.dropFirst()
                $0.links = Array(links.prefix(Limits.linksPerPartner))
                $0.protection = max(known.protection, partner.protection)
                if partner.standing == .paired { $0.standing = .paired }
            }
        }
        let known = Set(safes.map(\.id) + tombstones.map(\.safe))
        for var tombstone in buried where !known.contains(tombstone.safe) {
            tombstone.partner = ours[tombstone.partner] ?? tombstone.partner
            tombstones.append(tombstone)
        }
        tombstones = tombstones.suffix(Limits.tombstones)
        makeNamesUnique()
        return ours
    }

    /// Takes in an old machine's safe, whose halves are already stored. An earlier move may have left an older or a
    /// newer copy here, so the epochs of both are kept until an opening shows which one the partner has.
    package mutating func adopt(_ incoming: KnownSafe, isFromBackup: Bool = false) {
        tombstones.removeAll { $0.safe == incoming.id }
        guard let known = safe(incoming.id) else {
            var safe = incoming
            safe.standing = .arriving
            safe.advisesRekey = true
            safes.append(safe)
            return makeNamesUnique()
        }
        // The machine that was in use keeps all its epochs, however many unfinished ones the other has.
        let (kept, others) = isFromBackup ? (known.epochs, incoming.epochs) : (incoming.epochs, known.epochs)
        let extra = others.filter { epoch in !kept.contains { $0.tag == epoch.tag } }
            .sorted { $0.number < $1.number }.suffix(Limits.epochsPerSafe - kept.count)
        changeSafe(known.id) {
            $0.epochs = (extra + kept).sorted { $0.number < $1.number }
            if known.standing == .pending && incoming.standing != .pending { $0.standing = .arriving }
            $0.advisesRekey = true
            $0.openings = max(known.openings, incoming.openings)
            $0.confirmedOpenings = max(known.confirmedOpenings, incoming.confirmedOpenings)
            $0.rules.allowsExport = known.rules.allowsExport && incoming.rules.allowsExport
            $0.rules.isNearby = known.rules.isNearby || incoming.rules.isNearby
            $0.rules.readLimit = min(known.rules.readLimit, incoming.rules.readLimit)
        }
    }

    /// Our record of the person whom another machine's record stands for.
    func counterpart(of other: KnownPartner) -> KnownPartner? {
        partner(other.id)
            ?? partners.first { record in record.links.contains { other.links.contains(where: $0.isSameLink) } }
    }

    private mutating func hand(_ moved: [SafeID], andTombstonesOf old: PartnerID?, to partner: PartnerID) {
        for id in moved { changeSafe(id) { $0.partner = partner } }
        for index in tombstones.indices where tombstones[index].partner == old { tombstones[index].partner = partner }
    }

    /// Of two alike, the earlier keeps its name.
    private mutating func makeNamesUnique() {
        var taken: Set<String> = []
        for index in partners.indices { partners[index].name = Self.claim(partners[index].name, among: &taken) }
        var takenWith: [PartnerID: Set<String>] = [:]
        for index in safes.indices {
            safes[index].name = Self.claim(safes[index].name, among: &takenWith[safes[index].partner, default: []])
        }
    }

    private static func claim(_ name: String, among taken: inout Set<String>) -> String {
        var stem = name
        while stem.utf8.count > Limits.nameBytes { stem.unicodeScalars.removeLast() }
        var (candidate, number) = (name, 1)
        while !taken.insert(candidate).inserted {
            number += 1
            candidate = "\(stem) (\(number))"
        }
        return candidate
    }
}
