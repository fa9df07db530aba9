import PairSafeCrypto
import PairSafeSystem

/// Half files. Each has its epoch's tag in its name, so a new one never takes an old one's place.
extension MachineStore {
    static let halfPrefix: String = "half-"

    /// Makes the safe's folder if need be, and returns once the half is durable.
    package func store(_ half: Half, of safe: KnownSafe, epoch: Epoch) throws {
        _ = try requireLock()
        let safes = "\(folder)/\(Self.safesFolder)"
        try disk.makeFolder(safes)
        try disk.makeFolder(folder(of: safe.id))
        try disk.flush([folder, safes])
        let plaintext = half.secret.behind(StoredFile.half.prefix + Self.context(safe, epoch))
        let file = StoredFile.half.prefix + (try sharePublicKey.box(plaintext))
        try disk.install(file, as: Self.name(of: epoch), in: folder(of: safe.id), replacing: false)
    }

    /// Like `store`, for a half that an earlier move may have left here already, whole or not.
    package func adopt(_ half: Half, of safe: KnownSafe, epoch: Epoch, shareKey: AgreementKey) throws {
        do {
            _ = try self.half(of: safe, epoch: epoch, shareKey: shareKey)
            return try disk.flush([folder(of: safe.id)])
        } catch StoreError.damaged {
            let path = "\(folder(of: safe.id))/\(Self.name(of: epoch))"
            if try disk.openIfPresent(path) != nil { try disk.rename(path, to: path + ".damaged", replacing: true) }
        }
        try store(half, of: safe, epoch: epoch)
    }

    package func half(of safe: KnownSafe, epoch: Epoch, shareKey: AgreementKey) throws -> Half {
        let file = try disk.read("\(folder(of: safe.id))/\(Self.name(of: epoch))", .half, atMost: 4096)
        return try StoredFile.half.parse(file) { reader in
            let plaintext = try shareKey.unbox(Array(reader.rest()))
            let context = StoredFile.prefix(of: file) + Self.context(safe, epoch)
            guard plaintext.count == context.count + Half.size, plaintext.withBytes({ $0.starts(with: context) }) else {
                throw EncodingFault()
            }
            // A sealed box does not say who sealed it; the state's holder key does.
            let half = Half(plaintext.slice(context.count..<plaintext.count))
            guard half.publicKeys(of: safe.id) == epoch.own else { throw EncodingFault() }
            return half
        }
    }

    /// A half is shredded before the state forgets its epoch, and one that a crash left so must not be chosen.
    package func usableEpochs(of safe: KnownSafe) -> [Epoch] {
        guard safe.epochs.count > 1, let names = try? disk.names(in: folder(of: safe.id)) else { return safe.epochs }
        let present = safe.epochs.filter { names.contains(Self.name(of: $0)) }
        return present.isEmpty ? safe.epochs : present
    }

    package func shredHalves(of safe: SafeID, keeping epochs: [Epoch]) throws {
        _ = try requireLock()
        let kept = epochs.map(Self.name)
        for name in try disk.namesIfPresent(in: folder(of: safe)).sorted() {
            if name.hasPrefix(Self.halfPrefix) && !kept.contains(name) { try disk.shred(name, in: folder(of: safe)) }
        }
    }

    /// Forgets a safe whose creation never finished, and which so never held an item.
    package func discardUnfinished(_ safe: SafeID) throws {
        try update { $0.safes.removeAll { $0.id == safe } }
        try shredHalves(of: safe, keeping: [])
        try disk.removeTree(folder(of: safe))
    }

    private static func name(of epoch: Epoch) -> String { "\(halfPrefix)\(epoch.number)-\(epoch.tag.hex)" }

    private static func context(_ safe: KnownSafe, _ epoch: Epoch) -> [UInt8] {
        ByteWriter.build {
            $0.identifier(safe.id)
            $0.code(safe.rules.kind)
            $0.integer(epoch.number)
        }
    }

    /// Call once both machines are known to hold `epoch` durably. A later, unfinished one is kept.
    package func settle(_ safe: SafeID, on epoch: Epoch, alsoChanging change: (inout KnownSafe) -> Void = { _ in })
        throws
    {
        let kept = [epoch] + (state.safe(safe)?.epochs.filter { $0.number > epoch.number } ?? [])
        try shredHalves(of: safe, keeping: kept)
        try update { state in
            state.changeSafe(safe) {
                $0.epochs = kept
                change(&$0)
            }
        }
    }

    package func forgetHybridKey(of epoch: Epoch, in safe: SafeID) throws {
        try update { state in
            state.changeSafe(safe) { safe in
                for index in safe.epochs.indices where safe.epochs[index].tag == epoch.tag {
                    safe.epochs[index].partnersHybridKey = nil
                }
            }
        }
    }

    /// Call once the partner is known to hold `link` durably. Erasing the others shuts out an old machine's copy.
    package func keepOnly(_ link: PartnerLink, of partner: PartnerID) throws {
        guard (state.partner(partner)?.links.count ?? 0) > 1 else { return }
        try update { $0.changePartner(partner) { $0.links = [link] } }
    }

    /// Call once the partner is authenticated and, if this is less than before, both people have agreed.
    package func record(_ protection: Protection, of partner: PartnerID) throws {
        guard state.partner(partner)?.protection != protection else { return }
        try update { $0.changePartner(partner) { $0.protection = protection } }
    }

}
