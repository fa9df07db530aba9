import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct ChannelTests {
    /// One direction of a link with a buffer that never fills, which is the worst case for a heartbeat.
    private struct Wire {
        let bytesPerSecond: Int
        let delay: Duration
        var busyUntil: Duration = .zero
        var travelling: Queue<(frame: Frame, arrival: Duration)> = Queue()

        mutating func carry(from sender: inout Channel, to receiver: inout Channel, at now: Duration) throws {
            while case let frames = sender.framesToSend(at: now), !frames.isEmpty {
                for frame in frames {
                    let size = if case .data(let bytes) = frame { bytes.count } else { 8 }
                    // The frame's own overhead, and that of TCP and IP.
                    busyUntil = max(busyUntil, now) + .seconds(size + 21 + 66) / bytesPerSecond
                    travelling.append((frame, busyUntil + delay))
                }
            }
            while let next = travelling.first, next.arrival <= now {
                _ = travelling.popFirst()
                try receiver.receive(next.frame, at: now)
            }
        }
    }

    /// The first `senders` of the two ends send all they can. Returns the bytes of each that the other consumed.
    private func flood(
        senders: Int, rate: Int, delay: Duration, seconds: Int, isReading: (Duration) -> Bool = { _ in true }
    ) throws -> [Int] {
        var (ana, ben) = (Channel(now: .zero), Channel(now: .zero))
        var (there, back) = (Wire(bytesPerSecond: rate, delay: delay), Wire(bytesPerSecond: rate, delay: delay))
        var carried = [0, 0]
        func work(_ channel: inout Channel, as end: Int, at now: Duration) throws {
            channel.trust()
            guard channel.presence.tighten(at: now) || channel.presence.roundTrip != nil else { return }
            while end < senders && channel.wantsMoreBulk {
                let piece = [UInt8](repeating: 0, count: channel.pieceSize)
                try channel.send(encoded: Message.piece(ItemID(high: 0, low: 0), piece[...]).encoded)
            }
            while isReading(now), case .piece(_, let bytes) = try channel.nextMessage() {
                carried[1 - end] += bytes.count
            }
        }
        for time in stride(from: 0, to: seconds * 1000, by: 5) {
            let now = Duration.milliseconds(time)
            try work(&ana, as: 0, at: now)
            try work(&ben, as: 1, at: now)
            try there.carry(from: &ana, to: &ben, at: now)
            try back.carry(from: &ben, to: &ana, at: now)
            let isOpen = ana.presence.holds(at: now) && ben.presence.holds(at: now)
            try #require(isOpen, "locked at \(now)")
        }
        #expect(max(ana.presence.deadline, ben.presence.deadline) < .seconds(seconds) + Timing.presence)
        return Array(carried.prefix(senders))
    }

    @Test(arguments: [(32_000, 5), (32_000, 100), (250_000, 100)], [1, 2])
    func transfersUseASlowLinkAndStarveNoHeartbeat(link: (rate: Int, delay: Int), senders: Int) throws {
        // Against a transfer the other way, credit queues behind data, and the two need not share evenly.
        let least = link.rate * 30 * (senders == 1 ? 80 : 25) / 100
        for bytes in try flood(senders: senders, rate: link.rate, delay: .milliseconds(link.delay), seconds: 30) {
            #expect(bytes > least)
        }
    }

    @Test func aReaderThatStallsSlowsTheSenderAndLocksNothing() throws {
        let carried = try flood(senders: 1, rate: 250_000, delay: .milliseconds(5), seconds: 12) {
            $0 < .seconds(2) || $0 > .seconds(7)
        }
        #expect((6 * 250_000..<8 * 250_000).contains(carried[0]))
    }

    @Test(arguments: 0..<10) func messagesSurviveAnyCutIntoFrames(seed: Int) throws {
        var (random, channel) = (SeededRandom(seed: seed), Channel(now: .zero))
        let messages = try Message.oneOfEach()
        var (stream, received) = (messages.flatMap(\.encoded)[...], [Message]())
        while !stream.isEmpty {
            let count = random.number(1...40 * seed + 1)
            try channel.receive(.data(stream.prefix(count)), at: .zero)
            stream = stream.dropFirst(count)
            while let message = try channel.nextMessage() { received.append(message) }
        }
        #expect(received == messages)
    }

    @Test(arguments: [(false, 4096), (true, 1 << 20)])
    func anOversizeMessageIsRefusedByItsLength(isTrusted: Bool, limit: Int) throws {
        func announce(_ size: Int) throws -> Message? {
            var channel = Channel(now: .zero)
            if isTrusted { channel.trust() }
            try channel.receive(.data(ByteWriter.build { $0.integer(UInt32(size)) }[...]), at: .zero)
            return try channel.nextMessage()
        }
        #expect(try announce(limit) == nil)
        #expect(throws: ProtocolError.oversize) { try announce(limit + 1) }
    }

    @Test func aStrangersTinyFramesAreBounded() throws {
        var channel = Channel(now: .zero)
        for _ in 0..<(16384 / 65) { try channel.receive(.data([0]), at: .zero) }
        #expect(throws: ProtocolError.oversize) { try channel.receive(.data([0]), at: .zero) }
    }

    /// `framed` is how many frames have left when delivery is insisted on. What is queued afterwards is not waited for.
    @Test(arguments: 0...2) func echoesWaitForTheCreditOfTheLastUrgentByte(framed: Int) throws {
        var channel = Channel(now: .zero)
        let frameSize = SendWindow().frameSize
        func nextIsEchoed(_ number: UInt64) throws -> Bool {
            try channel.receive(Frame.heartbeat(number), at: .zero)
            return channel.framesToSend(at: .zero).contains(.echo(number))
        }
        try channel.send(encoded: [UInt8](repeating: 0, count: 2 * frameSize))
        for _ in 0..<framed { _ = channel.framesToSend(at: .zero) }
        channel.insistOnDelivery()
        try channel.send(encoded: [UInt8](repeating: 0, count: frameSize))
        for number: UInt64 in 1...3 { #expect(try !nextIsEchoed(number)) }
        let cost = UInt64(Allowance.cost(ofData: frameSize))
        try channel.receive(.credit(cost), at: .zero)
        #expect(try !nextIsEchoed(4) && channel.receive(Pulse.heartbeat(1), at: .zero) == nil)
        try channel.receive(.credit(2 * cost), at: .zero)
        #expect(try nextIsEchoed(5) && channel.receive(Pulse.heartbeat(2), at: .zero) == .echo(2))
    }

    @Test func creditCountsOnceAndOnlyForWhatWasSent() throws {
        var channel = Channel(now: .zero)
        try channel.send(encoded: Message.stored.encoded)
        _ = channel.framesToSend(at: .zero)
        for total: UInt64 in [0, 68, 70, .max] {
            #expect(throws: ProtocolError.outOfTurn) { try channel.receive(.credit(total), at: .zero) }
        }
        try channel.receive(.credit(69), at: .zero)
        #expect(throws: ProtocolError.outOfTurn) { try channel.receive(.credit(69), at: .zero) }
    }
}
