import PairSafeCrypto
import PairSafeStore
import Testing

@testable import PairSafe
@testable import PairSafeProtocol

/// Someone who recorded a connection and has since broken X25519, so that they have each of its secrets.
private struct Listener {
    private(set) var messages: [Message] = []
    /// All that crossed under the carry key, and came out.
    private(set) var secrets: [[UInt8]] = []
    private(set) var plaintext: [UInt8] = []

    /// `streams` is what the initiator sent, and what the responder did. It tries each key schedule.
    init(streams: [[UInt8]], fresh: [AgreementKey], identities: [AgreementKey], safe: SafeID) throws {
        let isExtended = streams.allSatisfy { $0[21..<27].elementsEqual("psafe+".utf8) }
        func addition(in stream: [UInt8], at start: Int) -> [UInt8] {
            let length = Int(stream[start]) * 256 + Int(stream[start + 1])
            return isExtended ? Array(stream[start...].prefix(2 + length)) : []
        }
        let additions = [addition(in: streams[1], at: 59), addition(in: streams[0], at: 91)]
        let keys = fresh.map(\.publicKey.bytes).sorted { $0.precedes($1) }
        let opening = [streams[0][27..<59], streams[0][..<27], streams[1][..<27]].map(Array.init)
        let transcript = sha256(Array((keys + opening + additions).joined()))
        let agreed = try fresh[0].agree(with: fresh[1].publicKey)
        for (frames, carry): (Label, Label) in [(.session, .carry), (.extendedSession, .extendedCarry)] {
            let both = hkdf(agreed, salt: transcript, info: frames.bytes, count: 64)
            var carries = [CarryKey(deriving: agreed, salt: transcript, carry)]
            if identities.count == 2 {
                let handover = try PartnerLink(own: identities[0], partner: identities[1].publicKey).handover.secret
                carries.append(
                    CarryKey(deriving: carries[0].secret.followed(by: handover), salt: transcript, .linkedCarry))
            }
            let starts = [91 + additions[1].count, 59 + additions[0].count]
            for (side, role) in [Role.initiator, .responder].enumerated() {
                let heard = try read(streams[side][starts[side]...], key: Key(both.slice(32 * side..<32 * side + 32)))
                for (wrapped, header) in heard.flatMap({
                    Self.carried(by: $0, binding: transcript + [role.rawValue] + safe.bytes)
                }) {
                    secrets += carries.compactMap { try? $0.open(wrapped[...], header: header) }
                }
            }
        }
    }

    private static func carried(by message: Message, binding: [UInt8]) -> [([UInt8], header: [UInt8])] {
        switch message {
        case .half(let wrapped), .openingPart(let wrapped): [(wrapped, Label.half.bytes + binding)]
        case .dropShares(let shares, _):
            shares.map { (Mirror(reflecting: $0).descendant("wrapped") as! [UInt8], Label.drop.bytes + $0.id.bytes) }
        default: []
        }
    }

    private mutating func read(_ frames: ArraySlice<UInt8>, key: ChannelKey) throws -> [Message] {
        var (rest, cipher, stream, heard) = (frames, FrameCipher(key: key), ArraySlice<UInt8>(), [Message]())
        while !rest.isEmpty {
            let header = Array(rest.prefix(FrameCipher.headerSize))
            let sealed = rest.dropFirst(header.count).prefix(
                try FrameCipher.sealedSize(header: header, allowance: .trusted))
            guard let frame = try? cipher.open(header: header, sealed: sealed) else { break }
            if case .data(let bytes) = frame { stream += bytes }
            rest = rest.dropFirst(header.count + sealed.count)
        }
        plaintext += stream
        while !stream.isEmpty {
            let size = stream.prefix(4).reduce(0) { $0 << 8 | Int($1) }
            heard.append(try Message(parsing: stream.dropFirst(4).prefix(size)))
            stream = stream.dropFirst(4 + size)
        }
        messages += heard
        return heard
    }
}

@Suite struct RecordingTests {
    /// Records an opening at which a drop is accepted. The identity keys are what a recording of the pairing gives.
    private func listen(to couple: Couple, withIdentities: Bool) throws -> Listener {
        try couple.ana.drop("ticket-700")
        couple.lan.recording = []
        let ends = try couple.both { run in
            let visit = try run.open()
            let keys = Mirror(reflecting: visit.conversation.session).descendant("keys") as! Session.Keys
            let fresh = keys.held.withLock { $0.fresh }
            try visit.acceptDrops(cancellation: Cancellation())
            couple.world.pass(.milliseconds(200))
            return (fresh: fresh, safe: visit.safe.id, identity: try visit.machine.identityKey())
        }
        let pipes = couple.lan.recording.take() ?? []
        let index = try #require(pipes.indices.max { pipes[$0].received.count < pipes[$1].received.count }) & ~1
        return try Listener(
            streams: [pipes[index + 1].received, pipes[index].received], fresh: ends.map(\.fresh),
            identities: withIdentities ? ends.map(\.identity) : [], safe: ends[0].safe)
    }

    private func halves(of couple: Couple) throws -> [[UInt8]] {
        try [couple.ana, couple.ben].map { try $0.inbox { _, _, half in half.secret.withBytes { Array($0) } } }
    }

    @Test(arguments: [Protection.classical, .extended], [false, true])
    func withoutMLKEMHeGetsBothHalvesOrPartsAndTheDropsShare(protection: Protection, isStrict: Bool) throws {
        try withCouple(options: SafeOptions(isStrict: isStrict), protection: protection) { couple throws in
            let listener = try listen(to: couple, withIdentities: protection == .extended)
            #expect(Set(listener.secrets).count == 3)
            #expect(try Set(halves(of: couple)).isSubset(of: listener.secrets) == !isStrict)
        }
    }

    @Test(arguments: [false, true]) func anExtendedOpeningIsUselessWithoutThePairing(isStrict: Bool) throws {
        try withCouple(options: SafeOptions(isStrict: isStrict)) { couple throws in
            let listener = try listen(to: couple, withIdentities: false)
            #expect(listener.messages.contains(.ready) && listener.secrets.isEmpty)
        }
    }

    @Test(.enabled(if: MLKEM.isAvailable, "needs ML-KEM"), arguments: [false, true]) func aHybridOpeningGivesHimNothing(
        isStrict: Bool
    ) throws {
        try withCouple(options: SafeOptions(isStrict: isStrict), protection: .hybrid) { couple throws in
            let listener = try listen(to: couple, withIdentities: true)
            #expect(listener.plaintext.isEmpty && listener.secrets.isEmpty)
            #expect(try couple.names().contains("ticket-700"))
        }
    }

    /// Half files are boxed to it, and so need no ML-KEM only while nobody else has it.
    @Test func thePublicShareKeyIsNeverStoredOrSent() throws {
        try withCouple { couple throws in
            let listener = try listen(to: couple, withIdentities: true)
            let stick = try couple.ana.backUp()
            let (share, state, backup) = try couple.ana.run { run in
                let machine = try run.machine()
                let key = Mirror(reflecting: machine.store).descendant("metadataKey") as! MetadataKey
                let file = couple.ana.files(in: "/state")[0].node.bytes
                return (
                    try machine.shareKey().publicKey.bytes, try key.open(file[10...], header: Array(file[..<10])),
                    try stick.plaintext(on: machine)
                )
            }
            let holder = try couple.ana.inbox { _, safe, _ in safe.epochs[0].own.holder.bytes }
            #expect(listener.messages.contains(.ready))
            #expect(state.firstRange(of: holder) != nil && backup.firstRange(of: holder) != nil)
            let files = [couple.ana, couple.ben].flatMap { $0.drive.files().map(\.node.bytes) }
            #expect((files + [state, backup, listener.plaintext]).allSatisfy { $0.firstRange(of: share) == nil })
        }
    }
}
