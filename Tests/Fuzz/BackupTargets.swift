import PairSafeCrypto

@testable import PairSafeStore

/// What a person hands to `restore`.
extension Target {
    static func backup() throws -> Target {
        let key = RecoveryKey(lock: .code, key: fixedKey(1))
        let (half, other): (Half, Half) = (fixedKey(2), fixedKey(3))
        var known = MachineState(name: "ana")
        let link = try PartnerLink(own: AgreementKey(fixedKey(4)), partner: AgreementKey(fixedKey(5)).publicKey)
        let partner = known.link(link, name: "ben")
        let id: SafeID = fixedID(1)
        let epoch = Epoch(
            own: half.publicKeys(of: id), partner: other.publicKeys(of: id), key: half.joined(with: other), earlier: [])
        let rules = SafeRules(allowsExport: true, alwaysComparesWords: false)
        let safe = KnownSafe(id: id, name: "trip", partner: partner, rules: rules, side: .initiator, epoch: epoch)
        known.insert(safe)
        known.partners[0].protection = .hybrid
        let manifest = BackupManifest(
            of: known, safes: [BackupManifest.Safe(safe, halves: [(epoch, half)], settledDrops: [fixedID(2)])], date: 0,
            isKeysOnly: false)

        let header = BackupHeader(for: key, version: manifest.version, salt: filler(32))
        let keys = try header.keys(under: key)
        let contents: [BackupPartType] = [.removals, .log, .item]
        let parts = manifest.parts(key: keys.carry) + contents.map { (type: $0, body: id.bytes + filler(48)) }
        let stream = parts.flatMap { part in
            [part.type.rawValue] + ByteWriter.build { $0.size(part.body.count) } + part.body
        }
        func seal(_ stream: [UInt8]) throws -> [UInt8] {
            var file = header.bytes
            let writer = ChunkWriter(keys: keys) { file += $0 }
            try writer.write(stream)
            try writer.finish()
            return file
        }
        return Target(name: "backup", seeds: [Sealing.raw + (try seal(stream)), Sealing.sealed + stream]) { input in
            let file = Recording(try Sealing.apply(to: input, seal: seal))
            let source: BackupInput = { file.read(into: $0, at: $1) }
            let reader = try BackupReader(BackupHeader(reading: source), key: key, input: source)
            while let (_, part) = try reader.next() {
                if case .item(let entry) = part { _ = try reader.checkItem(entry) { _ in } }
            }
            var state = known
            state.restore(reader.manifest)
            check(state.safe(id)?.epochs.isEmpty == false, "a restore drops no safe")
        }
    }

    static func cards() -> Target {
        let code = filler(RecoveryKey.codeSize).withUnsafeBytes { Secret(copying: $0) }
        let cards = Share.split(code, needed: 2, of: 3).map(\.text).joined(separator: "\n")
        return Target(name: "cards", seeds: [bytes(Spelling.text(ofCode: code)), bytes(cards)]) { input in
            let found = try input.withUnsafeBytes { try Transcription($0) }
            for share in found.shares {
                let again = try bytes(share.text).withUnsafeBytes { try Transcription($0) }
                check(again.shares.map(\.text) == [share.text], "a card that was read can be written")
            }
        }
    }
}
