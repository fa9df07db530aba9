import PairSafeCrypto

@testable import PairSafe
@testable import PairSafeStore

/// What a damaged disk, or a partner who holds the keys, can hand us.
extension Target {
    static func keyFile() throws -> Target {
        let root: RootSecret = fixedKey(1)
        let passphrase = bytes("open sesame").withUnsafeBytes { Secret(copying: $0) }
        var made = KeyFile(cost: PassphraseCost(kibibytes: 8, passes: 1))
        let key = try made.wrappingKey(for: passphrase, on: LocalHardware())
        made.put(root, with: GuardNote(name: "ana", isFresh: false), in: .owner, under: key)
        let file = made.bytes
        return Target(name: "key-file", seeds: [Sealing.raw + file, Sealing.sealed + file.dropLast(16)]) { input in
            let stored = Sealing.apply(to: input) { $0 + sha256($0).prefix(16) }
            let parsed = try KeyFile(parsing: stored)
            check(parsed.bytes == stored, "a key file has one encoding")
            guard let opened = parsed.open(with: key) else { throw Refused() }
            check(opened.content.equals(root.secret), "only the real root comes out")
            check(try parsed.note(of: .owner, under: root.noteKey).name == "ana", "only the real note comes out")
        }
    }

    /// The state, and merging its records, which is what a move does with those that it receives.
    static func state() throws -> Target {
        let key: MetadataKey = fixedKey(1)
        let (half, other): (Half, Half) = (fixedKey(2), fixedKey(3))
        var known = MachineState(name: "ana")
        let link = try PartnerLink(own: AgreementKey(fixedKey(4)), partner: AgreementKey(fixedKey(5)).publicKey)
        let partner = known.link(link, name: "ben")
        let epoch = Epoch(
            own: half.publicKeys(of: fixedID(1)), partner: other.publicKeys(of: fixedID(1)),
            key: half.joined(with: other), earlier: [fixedKey(6)])
        let rules = SafeRules(allowsExport: true, alwaysComparesWords: false)
        known.insert(
            KnownSafe(id: fixedID(1), name: "trip", partner: partner, rules: rules, side: .initiator, epoch: epoch))
        known.tombstones = [Tombstone(safe: fixedID(2), partner: partner, date: 1_800_000_000)]
        known.movingTo = link.identity
        let safes = known.safes.map { BackupManifest.Safe($0, halves: [(epoch, half)]) }
        let backup = BackupManifest(of: known, safes: safes, date: 1, isKeysOnly: false)
        known.recovery.note(KnownBackup(of: backup, at: bytes("/stick")))
        known.recovery.sealedKey = (.code, filler(80))
        known.recovery.backedUpByPartner = [fixedID(1)]

        let firstLayout = known.file(key: key)
        (known.partners[0].protection, known.safes[0].rules.isNearby) = (.hybrid, true)
        known.safes[0].epochs[0].partnersHybridKey = try fixedEncapsulationKey()
        let (prefix, file) = (StoredFile.state.prefix, known.file(key: key))
        var plaintext = try key.open(file.dropFirst(prefix.count), header: prefix)
        while plaintext.suffix(4) == [0, 0, 0, 0] { plaintext.removeLast() }
        return Target(
            name: "state", seeds: [Sealing.raw + firstLayout, Sealing.raw + file, Sealing.sealed + plaintext]
        ) { input in
            let stored = Sealing.apply(to: input) { prefix + key.seal($0, header: prefix) }
            let state = try MachineState(file: stored, key: key)
            let again = try? MachineState(file: state.file(key: key), key: key)
            check(again?.safes == state.safes && again?.tombstones == state.tombstones, "what was read can be written")
            var merged = known
            _ = merged.adopt(partners: state.partners, tombstones: state.tombstones)
            for safe in state.safes { merged.adopt(safe) }
            check(merged.safe(fixedID(1)) != nil, "merging drops no safe")
            _ = merged.file(key: key)
        }
    }

    /// When sealing, a part that starts with 1 becomes a block and any other is left as rubbish between blocks.
    static func ledger() throws -> Target {
        let (key, prefix): (LedgerKey, [UInt8]) = (fixedKey(1), StoredFile.ledger.prefix)
        let marks: [Ledger.Mark] = [.noted, .held, .removed, .held]
        let lines = marks.enumerated().map { Ledger.Line(id: fixedID(UInt64($0 / 3)), mark: $1, size: 500, date: 1) }
        let (file, marker) = (Ledger.file(of: lines, key: key), bytes("PSAFEBLK"))
        let block = try Sealing.sealed + key.open(file.dropFirst(prefix.count + marker.count + 2), header: prefix)
        let seeds = [Sealing.raw + file, Sealing.sealed + packed([prefix, block, marker + [0, 40], block])]
        return Target(name: "ledger", seeds: seeds) { input in
            let stored = Sealing.apply(to: input) { body in
                unpacked(body).flatMap { part -> [UInt8] in
                    guard part.starts(with: Sealing.sealed) else { return part }
                    return marker + packed([key.seal(Array(part.dropFirst()), header: prefix)])
                }
            }
            let recording = Recording(stored)
            var (before, after, index) = ([Ledger.Line](), [Ledger.Line](), ItemIndex())
            var ledger = try Ledger(file: recording, key: key) { before += $0 }
            for line in before { index.apply(line) }
            check(index.fingerprint == Fingerprint(of: index.entries), "the running fingerprint is that of the set")
            guard !before.isEmpty else { throw Refused() }
            try ledger.append([lines[0]])
            _ = try? Ledger(file: recording, key: key) { after += $0 }
            check(after == before + [lines[0]], "appending after any damage loses no line")
        }
    }

    /// When sealing, the first part is the list section and the others are chunks.
    static func item() throws -> Target {
        let (id, keys): (ItemID, FixedItemKeys) = (fixedID(1), FixedItemKeys())
        func seal(_ body: [UInt8]) -> [UInt8] {
            let parts = unpacked(body)
            let list = parts.first ?? []
            let header = ItemHeader(id: id, epoch: 0, sealedListSize: list.count + Cipher.tagSize).bytes
            var file =
                header + Cipher(.aes256GCM, key: keys.list).seal(list, nonce: ItemFormat.listNonce, header: header)
            for (number, chunk) in parts.dropFirst().enumerated() {
                let nonce = ItemFormat.nonce(chunk: number, isLast: number == parts.count - 2)
                file += Cipher(.aes256GCM, key: keys.content).seal(chunk, nonce: nonce, header: header)
            }
            return file + file.withUnsafeBytes { Checksum.of($0).bytes }
        }
        let listing = ItemMetadata.sample
        let body = packed([listing.plaintext, filler(ItemFormat.paddedSize(of: listing.size))])
        return Target(name: "item", seeds: [Sealing.sealed + body, Sealing.raw + seal(body)]) { input in
            let file = Recording(Sealing.apply(to: input, seal: seal))
            var checksum = ChecksumCheck(SetEntry(id: id, size: file.size()))
            try checksum.add(file, upTo: file.size()) { _ in }
            check(checksum.isWhole || input.starts(with: Sealing.raw), "a good checksum is accepted")

            let reader = try ItemReader(id, file: file, keys: keys)
            let name = ItemName.tamed(reader.listing.name)
            for part in name.split(separator: 0x2f, omittingEmptySubsequences: false) {
                check(
                    ![[], [0x2e], [0x2e, 0x2e]].contains(part) && !part.contains(0), "a name stays inside its folder")
            }
            check(ItemName.stem(ItemName.numbered(name, 2)) == ItemName.stem(name), "a number keeps the family")
            _ = try? reader.content(at: reader.listing.size - 1)
            try reader.authenticate { _ in }
            var count = 0
            try reader.stream { part, _ in count += Array(part).count }
            check(count == reader.listing.size, "an item gives as many bytes as it says")
        }
    }
}

extension ItemMetadata {
    static let sample = ItemMetadata(
        name: bytes("Rome/../a.jpg (2)"), size: 300, modifiedSeconds: 1, modifiedNanoseconds: 2, added: 3,
        adder: .responder)
}

struct FixedItemKeys: ItemKeys {
    let list: ListKey = fixedKey(1)
    let content: ContentKey = fixedKey(2)

    func checkOpen() {}
    func newItem() -> (id: ItemID, epoch: UInt32) { (fixedID(1), 0) }
    func listKey(of id: ItemID, epoch: UInt32) -> ListKey { list }
    func contentKey(of id: ItemID, epoch: UInt32) -> ContentKey { content }
}
