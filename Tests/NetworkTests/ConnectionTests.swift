import Glibc
import PairSafeNetwork
import PairSafeSystem
import Testing

private let network = LocalNetwork()
private let scheduler = SystemScheduler()
private let hasIPv6 = (try? NetworkInterface.all().contains { $0.isLoopback && $0.addresses.count > 1 }) ?? false

private func dial(_ host: String = "127.0.0.1", _ port: UInt16) throws(NetworkError) -> any ByteStream {
    try network.dial(Address(host: host, port: port), timeout: .seconds(10)) { true }
}

private func connectedPair(through host: String = "127.0.0.1") throws -> (any ByteStream, any ByteStream) {
    let accepted = Inbox<any ByteStream>()
    let (port, activity) = try network.listen(address: nil, port: 0, interface: "lo", accepted: accepted.add)
    defer { activity.stop() }
    return (try dial(host, port), try #require(accepted.first()))
}

extension ByteStream {
    fileprivate func send(_ bytes: [UInt8]) throws { try bytes.withUnsafeBytes { try write($0) } }

    /// Nil if nothing came, and empty at the end.
    fileprivate func receive(within timeout: Duration = .seconds(20)) throws -> [UInt8]? {
        var buffer = [UInt8](repeating: 0, count: 1 << 16)
        return try buffer.withUnsafeMutableBytes { try read(into: $0, timeout: timeout) }.map { Array(buffer[..<$0]) }
    }
}

@Suite(.serialized) struct ConnectionTests {
    @Test(arguments: hasIPv6 ? ["127.0.0.1", "::1"] : ["127.0.0.1"])
    func oneListenerServesBothFamilies(host: String) throws {
        let (near, far) = try connectedPair(through: host)
        try near.send([1, 2, 3])
        #expect(try far.receive() == [1, 2, 3])
        try far.send([4])
        #expect(try near.receive() == [4])
    }

    @Test(arguments: hasIPv6 ? ["127.0.0.1", "::1"] : ["127.0.0.1"])
    func datagramsPassBesideAStreamEvenIfOneEndBeginsEarly(host: String) throws {
        let (near, far) = try connectedPair(through: host)
        let early = try #require(near.openDatagramPath())
        early.send([9])
        let late = try #require(far.openDatagramPath())
        early.send([1, 2, 3])
        let first = late.receive(atMost: 2, timeout: .seconds(20))
        #expect(first?.bytes == [1, 2] && first?.hopLimit == 255)
        late.send([4])
        #expect(early.receive(atMost: 2, timeout: .seconds(20))?.bytes == [4])
        let woken = Inbox<Bool>()
        scheduler.spawn("reader") { woken.add(early.receive(atMost: 2, timeout: .seconds(3600)) == nil) }
        early.close()
        #expect(woken.first() == true)
    }

    @Test func aWriteLargerThanEveryBufferArrivesWhole() throws {
        let (near, far) = try connectedPair()
        let sent = (0..<15).reduce(Array(UInt8(0)...250)) { bytes, _ in bytes + bytes }
        scheduler.spawn("writer") {
            try? near.send(sent)
            near.finishWriting()
        }
        var received: [UInt8] = []
        while let bytes = try far.receive(), !bytes.isEmpty { received += bytes }
        let isWhole = received == sent
        #expect(isWhole)
    }

    @Test func silenceIsNotTheEndAndFinishingLeavesReadingOpen() throws {
        let (near, far) = try connectedPair()
        #expect(try far.receive(within: .milliseconds(20)) == nil)
        #expect(try far.receive(within: .zero) == nil)
        near.finishWriting()
        #expect(try far.receive() == [])
        try far.send([7])
        #expect(try near.receive() == [7])
    }

    @Test func closingWakesABlockedReaderAndWriter() throws {
        let (near, far) = try connectedPair()
        let outcomes = Inbox<String>()
        scheduler.spawn("reader") { outcomes.add((try? near.receive(within: .seconds(600))) == [] ? "end" : "other") }
        scheduler.spawn("writer") {
            outcomes.add((try? near.send([UInt8](repeating: 0, count: 32 << 20))) == nil ? "refused" : "other")
        }
        #expect(outcomes.first(within: .milliseconds(200)) == nil)
        near.close()
        #expect(outcomes.first { $0 == "end" } != nil)
        #expect(outcomes.first { $0 == "refused" } != nil)
        far.close()
    }

    @Test func aClosedStreamGivesNothingThatWasStillUnread() throws {
        let (near, far) = try connectedPair()
        try near.send([1])
        far.close()
        far.close()
        #expect(try far.receive() == [])
        #expect(throws: SystemError.self) { try far.send([]) }
    }

    @Test func writingToAVanishedPeerThrowsInsteadOfRaisingASignal() throws {
        let near = try connectedPair().0
        for _ in 0..<2 {
            #expect(throws: SystemError.self) { for _ in 0..<1_000_000 { try near.send([0]) } }
        }
    }

    @Test func aPortIsTakenUntilItsListenerStopsAndFreeAtOnceAfter() throws {
        let accepted = Inbox<any ByteStream>()
        let (port, first) = try network.listen(address: "127.0.0.1", port: 0, interface: nil, accepted: accepted.add)
        #expect(throws: NetworkError.cannotListen(port: port, SystemError("bind", code: EADDRINUSE))) {
            try network.listen(address: "127.0.0.1", port: port, interface: nil) { _ in }
        }
        let stream = try dial("127.0.0.1", port)
        try #require(accepted.first()).close()
        #expect(try stream.receive() == [])
        first.stop()
        first.stop()
        #expect(throws: NetworkError.cannotConnect(SystemError("connect", code: ECONNREFUSED))) {
            try dial("127.0.0.1", port)
        }
        try network.listen(address: "127.0.0.1", port: port, interface: nil) { _ in }.activity.stop()
    }

    @Test func stoppingWaitsForACallbackUnderWay() throws {
        let steps = Inbox<String>()
        let (port, activity) = try network.listen(address: "127.0.0.1", port: 0, interface: nil) { _ in
            steps.add("began")
            scheduler.sleep(for: .milliseconds(100))
            steps.add("ended")
        }
        _ = try dial("127.0.0.1", port)
        _ = steps.first()
        activity.stop()
        #expect(steps.all == ["began", "ended"])
    }

    @Test func anUnansweredDialEndsAtItsTimeoutOrWhenNoLongerWanted() throws {
        // With its queue full and nobody accepting, a listener ignores further callers.
        let listener = socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
        defer { close(listener) }
        var (local, length) = (sockaddr_in(), socklen_t(MemoryLayout<sockaddr_in>.size))
        (local.sin_family, local.sin_addr.s_addr) = (sa_family_t(AF_INET), inet_addr("127.0.0.1"))
        let isListening = withUnsafeMutablePointer(to: &local) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                bind(listener, $0, length) == 0 && listen(listener, 0) == 0 && getsockname(listener, $0, &length) == 0
            }
        }
        try #require(isListening)
        let address = Address(host: "127.0.0.1", port: UInt16(bigEndian: local.sin_port))
        let queued = try dial(address.host, address.port)
        defer { queued.close() }

        #expect(throws: NetworkError.cannotConnect(SystemError("connect", code: ETIMEDOUT))) {
            try network.dial(address, timeout: .milliseconds(60)) { true }
        }
        var asked = 0
        #expect(throws: NetworkError.cannotConnect(SystemError("connect", code: ECANCELED))) {
            try network.dial(address, timeout: .seconds(20)) {
                asked += 1
                return asked < 3
            }
        }
    }

    @Test func resolvingGivesNumericAddressesAndKeepsTheScope() throws {
        #expect(try network.resolve(host: "localhost", port: 9).contains(Address(host: "127.0.0.1", port: 9)))
        #expect(try network.resolve(host: "fe80::0:1%lo", port: 9) == [Address(host: "fe80::1%lo", port: 9)])
    }

    @Test func unknownNamesAreRefusedByName() {
        #expect(throws: NetworkError.unknownHost("127.0.0.1\0x")) { try network.resolve(host: "127.0.0.1\0x", port: 9) }
        #expect(throws: NetworkError.unknownHost("localhost")) { try dial("localhost", 9) }
        #expect(throws: NetworkError.unknownInterface("no such")) {
            try network.listen(address: nil, port: 0, interface: "no such") { _ in }
        }
    }
}
