import PairSafeCrypto

/// Everything that a machine knows, but for its halves and items.
package struct MachineState: Sendable {
    static let largestFile: Int = 64 << 20
    /// The file grows in steps, so its size says little about names.
    private static let paddingStep: Int = 4096

    package var name: String
    package var partners: [KnownPartner] = []
    package var safes: [KnownSafe] = []
    package var tombstones: [Tombstone] = []
    /// The identity key of the machine that this one has begun to move to.
    package var movingTo: PublicKey?
    package var recovery: RecoveryState = RecoveryState()

    package init(name: String) { self.name = name }

    package func partner(_ id: PartnerID) -> KnownPartner? { partners.first { $0.id == id } }
    package func safe(_ id: SafeID) -> KnownSafe? { safes.first { $0.id == id } }
    package func safes(with partner: PartnerID) -> [KnownSafe] { safes.filter { $0.partner == partner } }

    package mutating func changePartner(_ id: PartnerID, _ change: (inout KnownPartner) -> Void) {
        if let index = partners.firstIndex(where: { $0.id == id }) { change(&partners[index]) }
    }

    package mutating func changeSafe(_ id: SafeID, _ change: (inout KnownSafe) -> Void) {
        if let index = safes.firstIndex(where: { $0.id == id }) { change(&safes[index]) }
    }

    /// Replaces a safe by its tombstone. A partner who has unpaired goes with their last safe.
    mutating func bury(_ id: SafeID, on date: Int64) {
        guard let safe = safe(id) else { return }
        safes.removeAll { $0.id == id }
        tombstones = (tombstones + [Tombstone(safe: id, partner: safe.partner, date: date)]).suffix(Limits.tombstones)
        if safes(with: safe.partner).isEmpty { partners.removeAll { $0.id == safe.partner && $0.standing == .gone } }
    }

    package func checkLimits() throws(StoreError) {
        guard partners.count <= Limits.partners else { throw .limit(.partners) }
        guard safes.count <= Limits.safes else { throw .limit(.safes) }
    }
}

extension MachineState {
    package init(file: [UInt8], key: MetadataKey) throws(StoreError) {
        let layout: RecordLayout = try StoredFile.state.version(of: file) == 1 ? .first : .second
        self = try StoredFile.state.parse(file) { reader in
            try MachineState(
                plaintext: key.open(reader.rest(), header: StoredFile.prefix(of: file)), key: key, layout: layout)
        }
    }

    package init(plaintext: [UInt8], key: MetadataKey, layout: RecordLayout) throws {
        self = try ByteReader.parse(plaintext[...]) { reader in
            var state = MachineState(name: try reader.name())
            state.partners = try reader.list(atMost: Limits.partners) {
                try KnownPartner(from: &$0, key: key, layout: layout)
            }
            state.safes = try reader.list(atMost: Limits.safes) { try KnownSafe(from: &$0, layout: layout) }
            state.tombstones = try reader.list(atMost: Limits.tombstones, Tombstone.init)
            state.movingTo = try reader.optional(PublicKey.init)
            state.recovery = try RecoveryState(from: &reader)
            try reader.padding()
            return state
        }
    }

    package func file(key: MetadataKey) -> [UInt8] {
        let layout = RecordLayout(holding: partners, safes)
        let plaintext = ByteWriter.build { writer in
            writer.text(name)
            writer.list(partners) { $1.write(to: &$0, key: key, layout: layout) }
            writer.list(safes) { $1.write(to: &$0, layout: layout) }
            writer.list(tombstones) { $1.write(to: &$0) }
            writer.optional(movingTo) { $0.bytes($1.bytes) }
            recovery.write(to: &writer, safes: safes)
            writer.pad(toMultipleOf: Self.paddingStep)
        }
        let prefix = StoredFile.state.prefix(version: layout == .first ? 1 : 2)
        return prefix + key.seal(plaintext, header: prefix)
    }
}
