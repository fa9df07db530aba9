import PairSafeCrypto

package struct KnownPartner: Sendable {
    package enum Standing: UInt8, Sendable {
        case paired = 1
        /// We have unpaired, and keep the link only to say so.
        case leaving = 2
        /// They have unpaired.
        case gone = 3
    }

    package let id: PartnerID
    package var name: String
    package var standing: Standing
    /// The newest first.
    package var links: [PartnerLink]
    /// The most that they have been met with. Less is never taken in silence.
    package var protection: Protection = .classical

    package init(name: String, link: PartnerLink) {
        id = .random()
        self.name = name
        standing = .paired
        links = [link]
    }

    /// Handover secrets are wrapped under `key`, so they never lie in an ordinary buffer.
    package init<Use>(from reader: inout ByteReader, key: Key<Use>, layout: RecordLayout) throws {
        (id, name, standing) = (try reader.identifier(), try reader.name(), try reader.code())
        links = try reader.list(atMost: Limits.linksPerPartner) { reader in
            let identity = try PublicKey(from: &reader)
            let wrapped = try reader.bytes(HandoverSecret.wrappedSize)
            let handover: HandoverSecret = try key.unwrap(wrapped, header: Label.handover.bytes)
            return PartnerLink(identity: identity, handover: handover, needsWords: try reader.flag())
        }
        if layout == .second { protection = try reader.code() }
    }

    package func write<Use>(to writer: inout ByteWriter, key: Key<Use>, layout: RecordLayout) {
        writer.identifier(id)
        writer.text(name)
        writer.code(standing)
        writer.list(links) { writer, link in
            writer.bytes(link.identity.bytes)
            writer.bytes(key.wrap(link.handover, header: Label.handover.bytes))
            writer.flag(link.needsWords)
        }
        if layout == .second { writer.code(protection) }
    }
}

package struct KnownSafe: Equatable, Sendable {
    package enum Standing: UInt8, Sendable {
        /// We have not yet heard that the partner stored their half.
        case pending = 1
        case ready = 2
        /// A move has brought the half, and perhaps not yet every item.
        case arriving = 3
        /// The partner said that they destroyed their half.
        case closed = 4
    }

    package let id: SafeID
    package var name: String
    package var partner: PartnerID
    package var rules: SafeRules
    /// Our role when the safe was created. It tells the two halves apart for good.
    package let side: Side
    package var standing: Standing = .pending
    /// One, or more while a change of halves is not yet known to be durable on both machines.
    package var epochs: [Epoch]
    package var openings: Int = 0
    package var confirmedOpenings: Int = 0
    /// A half has moved since the last opening.
    package var advisesRekey: Bool = false

    package init(id: SafeID, name: String, partner: PartnerID, rules: SafeRules, side: Side, epoch: Epoch) {
        self.id = id
        self.name = name
        self.partner = partner
        self.rules = rules
        self.side = side
        epochs = [epoch]
    }

    package init(from reader: inout ByteReader, layout: RecordLayout) throws {
        (id, name, partner) = (try reader.identifier(), try reader.name(), try reader.identifier())
        (rules, side, standing) = (try SafeRules(from: &reader), try reader.code(), try reader.code())
        epochs = try reader.list(atMost: Limits.epochsPerSafe, Epoch.init)
        openings = Int(try reader.integer(UInt32.self))
        confirmedOpenings = Int(try reader.integer(UInt32.self))
        advisesRekey = try reader.flag()
        guard layout == .second else { return }
        rules.isNearby = try reader.flag()
        for index in epochs.indices { epochs[index].partnersHybridKey = try reader.optional(EncapsulationKey.init) }
    }

    package func write(to writer: inout ByteWriter, layout: RecordLayout) {
        writer.identifier(id)
        writer.text(name)
        writer.identifier(partner)
        rules.write(to: &writer)
        writer.code(side)
        writer.code(standing)
        writer.list(epochs) { $1.write(to: &$0) }
        writer.integer(UInt32(clamping: openings))
        writer.integer(UInt32(clamping: confirmedOpenings))
        writer.flag(advisesRekey)
        guard layout == .second else { return }
        writer.flag(rules.isNearby)
        for epoch in epochs { writer.optional(epoch.partnersHybridKey) { $0.bytes($1.bytes) } }
    }
}

/// All that is kept of a safe whose half was destroyed here.
package struct Tombstone: Equatable, Sendable {
    package let safe: SafeID
    package var partner: PartnerID
    package let date: Int64

    init(safe: SafeID, partner: PartnerID, date: Int64) {
        self.safe = safe
        self.partner = partner
        self.date = date
    }

    package init(from reader: inout ByteReader) throws {
        self.init(safe: try reader.identifier(), partner: try reader.identifier(), date: try reader.integer())
    }

    package func write(to writer: inout ByteWriter) {
        writer.identifier(safe)
        writer.identifier(partner)
        writer.integer(date)
    }
}
