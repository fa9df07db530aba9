import PairSafeCrypto

@testable import PairSafe
@testable import PairSafeNetwork
@testable import PairSafeProtocol

/// What anyone on the network can send.
extension Target {
    /// Each side of the handshake in turn, given the other side's messages.
    static func hello() throws -> Target {
        let own = (hello: Hello(intent: .meet, instance: fixedID(1)), key: AgreementKey(fixedKey(1)))
        let (hello, key) = (Hello(intent: .meet, instance: fixedID(2)).bytes, AgreementKey(fixedKey(2)).publicKey.bytes)
        let seeds = [[1] + packed([hello + key]), [2] + packed([hello + sha256(key), key])]
        return Target(name: "hello", seeds: seeds) { input in
            guard let role = input.first.flatMap(Role.init) else { throw Refused() }
            var handshake = Handshake(role: role, hello: own.hello, key: own.key)
            for message in unpacked(Array(input.dropFirst())) {
                guard let session = try handshake.receive(message).session else { continue }
                check(session.peer != own.hello.instance, "we never meet ourselves")
            }
        }
    }

    /// The same with marked hellos, and with ML-KEM where libcrypto has it. The messages come as one stream.
    static func extendedHandshake() throws -> Target {
        func handshake(_ role: Role, _ byte: UInt8, offering protection: Protection) -> Handshake {
            Handshake(
                role: role,
                hello: Hello(intent: .meet, instance: InstanceName(prefixOf: [byte] + filler(9) + bytes("psafe+"))),
                key: AgreementKey(fixedKey(byte)),
                negotiation: Negotiation(offering: protection, seed: filler(64).withUnsafeBytes(Secret.init(copying:))))
        }
        let seeds = try [Protection.extended, .available].flatMap { protection -> [[UInt8]] in
            var (dialler, answerer) = (
                handshake(.initiator, 2, offering: protection), handshake(.responder, 2, offering: protection)
            )
            var (ourAnswerer, first) = (handshake(.responder, 1, offering: .available), dialler.opening ?? [])
            first += try dialler.receive(ourAnswerer.receive(first).reply ?? []).reply ?? []
            return [
                [2] + first,
                [1] + (try answerer.receive(handshake(.initiator, 1, offering: .available).opening ?? []).reply ?? []),
            ]
        }
        return Target(name: "extended", seeds: seeds) { input in
            guard let role = input.first.flatMap(Role.init) else { throw Refused() }
            var (ours, stream, message) = (handshake(role, 1, offering: .available), input.dropFirst(), [UInt8]())
            while true {
                let missing = try ours.bytesMissing(from: message)
                check((0...Addition.mostBytes).contains(missing), "a stranger makes us wait for little")
                guard missing <= stream.count else { throw Refused() }
                message += stream.prefix(missing)
                stream = stream.dropFirst(missing)
                guard missing == 0 else { continue }
                if let session = try ours.receive(message).session {
                    return check(
                        (session.protection == .hybrid) == session.features.contains(.mlKEM), "a shared ML-KEM is used")
                }
                message = []
            }
        }
    }

    /// From the bytes of a connection to frames.
    static func frames() throws -> Target {
        let key: ChannelKey = fixedKey(3)
        func seal(_ plaintexts: [UInt8]) -> [UInt8] {
            let cipher = Cipher(.chaCha20Poly1305, key: key)
            return unpacked(plaintexts).enumerated().flatMap { number, plaintext -> [UInt8] in
                let header = ByteWriter.build { $0.integer(UInt32(plaintext.count)) }
                let nonce: [UInt8] = [0, 0, 0, 0] + ByteWriter.build { $0.size(number) }
                return header + cipher.seal(plaintext, nonce: nonce, header: header)
            }
        }
        let frames: [Frame] = [.heartbeat(1), .echo(1), .credit(70), .trust, .data(filler(3000)[...]), .idle, .leave]
        let plaintexts = packed(frames.map(\.plaintext))
        return Target(name: "frames", seeds: [Sealing.sealed + plaintexts, Sealing.raw + seal(plaintexts)]) { input in
            var reader = FrameReader(stream: Recording(Sealing.apply(to: input, seal: seal)), key: key)
            var allowance = Allowance.stranger
            while true {
                guard let frame = try reader.next(timeout: .zero, allowance: allowance) else { continue }
                check(frame.plaintext.count <= allowance.frame, "a frame keeps to its allowance")
                if frame == .trust { allowance = .trusted }
                if frame == .leave { return }
            }
        }
    }

    /// Datagrams, each behind a pause, to a side whose safe is open.
    static func pulses() throws -> Target {
        let cipher = PulseCipher(key: fixedKey(3))
        let seed = packed(
            [Pulse.heartbeat(1), .echo(1), .echo(2), .heartbeat(1), .challenge(3), .response(1)].map {
                [20] + cipher.seal($0)
            })
        return Target(name: "pulses", seeds: [seed]) { input in
            var now = Duration.zero
            var presence = Presence(now: now)
            try presence.receiveEcho(presence.heartbeat(at: now) ?? 0, at: now)
            check(presence.tighten(at: now), "the safe opens")
            var (sentAt, proven): ([UInt64: Duration], Duration) = ([:], now)
            for step in unpacked(input) where !step.isEmpty {
                if case .heartbeat(let number) = presence.pulse(at: now) { sentAt[number] = now }
                now += .milliseconds(Int(step[0]) * Int(step[0]))
                // Two bytes stand for an authentic pulse, which no mutation would find.
                let made = step.count == 3 ? (step[1] == 1 ? Pulse.heartbeat : Pulse.echo)(UInt64(step[2])) : nil
                let datagram = made.map(cipher.seal) ?? Array(step.dropFirst())
                guard let pulse = cipher.open(datagram) else { continue }
                check(cipher.seal(pulse) == datagram, "a pulse has one encoding")
                _ = presence.receive(pulse, at: now)
                if case .echo(let number) = pulse { proven = max(proven, sentAt[number] ?? proven) }
                check(presence.deadline <= proven + Timing.presence, "an echo counts from its heartbeat's sending")
            }
        }
    }

    /// Frames that have been opened, among the doings of our own side. Each step is a pause, an action and a frame.
    static func channel() throws -> Target {
        enum Action: UInt8 { case receive, read, trust, send }
        func step(_ action: Action, _ frame: Frame? = nil) -> [UInt8] {
            [1, action.rawValue] + (frame?.plaintext ?? [])
        }
        let message = Message.wordsNonce(filler(32)).encoded
        let seed = packed([
            step(.send), step(.receive, .echo(1)), step(.receive, .heartbeat(1)), step(.receive, .trust),
            step(.receive, .credit(UInt64(Allowance.cost(ofData: SendWindow().frameSize)))),
            step(.receive, .data(message[..<3])), step(.read), step(.trust), step(.receive, .data(message[3...])),
            step(.read), step(.receive, .leave),
        ])
        let bulk = Message.piece(fixedID(1), filler(20_000)[...]).encoded
        return Target(name: "channel", seeds: [seed]) { input in
            var now = Duration.zero
            var channel = Channel(now: now)
            for step in unpacked(input) where step.count >= 2 {
                now += .milliseconds(Int(step[0]) * Int(step[0]))
                let wasLost = channel.presence.isLost
                switch Action(rawValue: step[1]) {
                case .receive: try channel.receive(Frame(parsing: Array(step[2...])), at: now)
                case .read: while try channel.nextMessage() != nil {}
                case .send: try channel.send(encoded: bulk)
                case .trust:
                    channel.trust()
                    _ = channel.presence.tighten(at: now)
                case nil: throw Refused()
                }
                _ = channel.framesToSend(at: now)
                check(channel.pieceSize > 0, "no credit shrinks a piece to nothing")
                check(channel.presence.isLost || !wasLost, "nothing revives a lost connection")
            }
        }
    }

    /// The DNS-SD records of an advertisement, and the beacon in its TXT record.
    static func records() throws -> Target {
        let hello = Hello(intent: .meet, instance: fixedID(1))
        let link = try PartnerLink(own: AgreementKey(fixedKey(1)), partner: AgreementKey(fixedKey(2)).publicKey)
        let instance = hello.instance.hex
        let advertisement = Advertisement(
            instance: instance, port: 7000, text: Beacon(hello: hello, links: [link]).text)
        let seeds = ServiceRecords.records(of: advertisement, at: []).map(\.data)
        return Target(name: "records", seeds: seeds) { input in
            let name = ServiceRecords.instance(inPointer: input)
            let port = ServiceRecords.port(inService: input, of: instance)
            let beacon = ServiceRecords.text(in: input).flatMap(Beacon.init(text:))
            guard name != nil || port != nil || beacon != nil else { throw Refused() }
            check(name?.utf8.allSatisfy { (0x2d...0x7a).contains($0) && $0 != 0x2e } != false, "a name is one label")
            check(port != 0, "port 0 is never dialled")
            _ = name.flatMap(InstanceName.init(hex:))
            _ = beacon?.isWorthDialling(hello.instance, for: .meet, links: [link])
        }
    }
}

extension Frame {
    fileprivate var plaintext: [UInt8] {
        var output: [UInt8] = []
        write(to: &output)
        return output
    }
}
