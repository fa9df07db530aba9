import PairSafeCrypto

extension Message {
    /// The message behind its 32-bit length.
    package var encoded: [UInt8] {
        var bytes = ByteWriter.build {
            $0.integer(UInt32(0))
            $0.code(type)
            writeBody(to: &$0)
        }
        let length = UInt32(bytes.count - 4)
        bytes.replaceSubrange(0..<4, with: ByteWriter.build { $0.integer(length) })
        return bytes
    }

    private func writeBody(to writer: inout ByteWriter) {
        switch self {
        case .stored, .ready, .finished, .dropsLeft, .weaker, .oneQuestion: break
        case .look(let step): step.write(to: &writer)
        case .idleWarning(let seconds): writer.integer(seconds)
        case .abort(let reason): writer.code(reason)
        case .verdict(let flag), .greeting(let flag), .exportAllowed(let flag), .nearby(let flag): writer.flag(flag)
        case .wordsCommit(let bytes), .wordsNonce(let bytes), .identityProof(let bytes), .holding(let bytes),
            .half(let bytes), .openingPart(let bytes), .moveLog(let bytes), .moveShare(let bytes),
            .moveProof(let bytes), .movePartners(let bytes):
            writer.bytes(bytes)
        case .proofs(let proofs): writer.list(proofs) { $0.bytes($1) }
        case .introduction(let introduction): introduction.write(to: &writer)
        case .claims(let claims): writer.list(claims) { $1.write(to: &$0) }
        case .agenda(let agenda): agenda.write(to: &writer)
        case .nearbySafes(let safes): safes.write(to: &writer)
        case .dropKey(let key): writer.bytes(key.bytes)
        case .choice(let safe): writer.identifier(safe)
        case .newKeys(let keys): keys.write(to: &writer)
        case .compare(let prefix, let fingerprint):
            prefix.write(to: &writer)
            fingerprint.write(to: &writer)
        case .difference(let difference): difference.write(to: &writer)
        case .entries(let entries): writer.list(entries) { $1.write(to: &$0) }
        case .want(let wants): writer.list(wants) { $1.write(to: &$0) }
        case .piece(let item, let bytes):
            writer.identifier(item)
            writer.bytes(bytes)
        case .early(let entry, let offset, let bytes):
            entry.write(to: &writer)
            writer.size(offset)
            writer.bytes(bytes)
        case .lacking(let item): writer.identifier(item)
        case .settle(let fingerprint), .settled(let fingerprint): fingerprint.write(to: &writer)
        case .request(let number, let request):
            writer.integer(number)
            request.write(to: &writer)
        case .reply(let number, let isGranted):
            writer.integer(number)
            writer.flag(isGranted)
        case .withdraw(let number), .readLimit(let number): writer.integer(number)
        case .wantParts(let number, let request):
            writer.integer(number)
            request.write(to: &writer)
        case .parts(let number, let parts):
            writer.integer(number)
            writer.list(parts) { $0.optional($1) { $0.bytes($1) } }
        case .adding(let items, let done, let total):
            for size in [items, done, total] { writer.size(min(size, ByteReader.largestSize)) }
        case .drops(let drops): writer.list(drops) { $1.write(to: &$0, mayBeHybrid: false) }
        case .hybridDrops(let drops): writer.list(drops) { $1.write(to: &$0, mayBeHybrid: true) }
        case .dropShares(let shares, let asksAgain):
            writer.list(shares) { $1.write(to: &$0) }
            writer.flag(asksAgain)
        case .dropGone(let id, let receipt): writer.bytes(id.bytes + receipt.bytes)
        case .moveOffer(let offer): offer.write(to: &writer)
        case .moveSafe(let record, let halves):
            writer.list(halves) { $0.bytes($1) }
            writer.bytes(record)
        }
    }
}

extension Request {
    fileprivate func write(to writer: inout ByteWriter) {
        switch self {
        case .export(let count, let bytes, let first):
            writer.integer(UInt8(1))
            writer.size(count)
            writer.size(min(bytes, ByteReader.largestSize))
            writer.list(first) { $0.identifier($1) }
        case .allowExport: writer.integer(UInt8(2))
        case .rekey: writer.integer(UInt8(3))
        case .mount: writer.integer(UInt8(4))
        case .endNearby: writer.integer(UInt8(9))
        case .read(let count, let first):
            writer.integer(UInt8(5))
            writer.size(count)
            writer.list(first) { $0.identifier($1) }
        case .revive(let ids):
            writer.integer(UInt8(8))
            writer.list(ids) { $0.identifier($1) }
        case .raiseReadLimit(let limit):
            writer.integer(UInt8(6))
            writer.integer(limit)
        }
    }
}
