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

    /// The reader takes one message at a time, as a slow disk would make it, and frames flow in between.
    @Test(arguments: [0, 1, 3, 40], [false, true])
    func echoesWaitUntilAnUrgentMessageHasBeenRead(ahead: Int, haveLeft: Bool) throws {
        var (ana, ben) = (Channel(now: .zero), Channel(now: .zero))
        var number: UInt64 = 0
        func isEchoed() throws -> Bool {
            for case .credit(let total) in ben.framesToSend(at: .zero) { try ana.receive(.credit(total), at: .zero) }
            number += 1
            try ana.receive(Frame.heartbeat(number), at: .zero)
            let frames = ana.framesToSend(at: .zero)
            for case .data(let bytes) in frames { try ben.receive(.data(bytes), at: .zero) }
            let pulse = ana.receive(Pulse.heartbeat(number), at: .zero)
            #expect(frames.contains(.echo(number)) == (pulse == .echo(number)))
            return pulse != nil
        }
        let filler = Message.piece(ItemID(high: 0, low: 0), [UInt8](repeating: 0, count: 300)[...])
        for _ in 0..<ahead { try ana.send(encoded: filler.encoded) }
        if haveLeft { #expect(try isEchoed()) }
        try ana.sendUrgently(encoded: Message.exportAllowed(false).encoded)
        for _ in 0..<40 { try ana.send(encoded: filler.encoded) }
        var read: [Message] = []
        while read.last != .exportAllowed(false) {
            try #require(try !isEchoed() && number < 1000)
            if let message = try ben.nextMessage() { read.append(message) }
        }
        #expect(try isEchoed() && read.count == ahead + 1)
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
