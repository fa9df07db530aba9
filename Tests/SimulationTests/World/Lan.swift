import Glibc
import PairSafeNetwork
import PairSafeSystem

/// A made-up network on which every process sees every other's advertisement.
final class Lan {
    let world: World
    var delay: Duration = .milliseconds(1)
    /// Bytes a second in each direction of each connection; nil for no limit.
    var rate: Int?
    /// When the network was cut. What is sent from then on is lost without a word.
    var cutAt: Duration?
    /// Streams deliver nothing before this time, as while TCP repeats a lost packet. Datagrams pass.
    var streamsStallUntil: Duration = .zero
    /// Of a hundred datagrams.
    var datagramLoss = 0
    var routers = 0
    /// Unless nil, each end of every later connection.
    var recording: [Pipe]?
    private(set) var bytesSent = 0
    var listeners: [UInt16: (life: Life, accepted: (any ByteStream) -> Void)] = [:]
    var advertisers: [(life: Life, advertisement: Advertisement, sighted: (Sighting) -> Void)] = []
    var lastPort: UInt16 = 1024

    init(_ world: World) { self.world = world }

    func count(_ bytes: Int) { bytesSent += bytes }
}

struct ProcessNetwork: Network, @unchecked Sendable {
    private struct Activity: NetworkActivity, @unchecked Sendable {
        let end: () -> Void
        func stop() { end() }
    }

    let life: Life
    let lan: Lan

    func listen(
        address: String?, port: UInt16, interface: String?, accepted: @escaping @Sendable (any ByteStream) -> Void
    ) -> (port: UInt16, activity: any NetworkActivity) {
        lan.lastPort += 1
        let port = port == 0 ? lan.lastPort : port
        lan.listeners[port] = (life, accepted)
        return (port, Activity { lan.listeners[port] = nil })
    }

    func resolve(host: String, port: UInt16) -> [Address] { [Address(host: host, port: port)] }

    func dial(_ address: Address, timeout: Duration, isWanted: () -> Bool) throws(NetworkError) -> any ByteStream {
        lan.world.pass(lan.delay * 2)
        guard life.isAlive, lan.cutAt == nil, let listener = lan.listeners[address.port], listener.life.isAlive,
            !listener.life.refusesCallers
        else { throw .cannotConnect(SystemError("connect", code: ECONNREFUSED)) }
        let (near, far) = (Pipe(life, on: lan), Pipe(listener.life, on: lan))
        (near.peer, far.peer) = (far, near)
        lan.recording? += [near, far]
        listener.accepted(far)
        return near
    }

    /// Every machine has two addresses, so duplicate connections are the rule.
    func discover(
        advertising advertisement: Advertisement, interface: String?, sighted: @escaping @Sendable (Sighting) -> Void
    ) -> any NetworkActivity {
        func show(_ seen: Advertisement, to sighted: (Sighting) -> Void) {
            for host in ["first", "second"] {
                sighted(
                    Sighting(instance: seen.instance, text: seen.text, address: Address(host: host, port: seen.port)))
            }
        }
        for other in lan.advertisers where other.life.isAlive && life.isAlive {
            show(other.advertisement, to: sighted)
            show(advertisement, to: other.sighted)
        }
        lan.advertisers.append((life, advertisement, sighted))
        return Activity { lan.advertisers.removeAll { $0.advertisement.instance == advertisement.instance } }
    }
}

/// One end of a connection. An empty packet is the end of the stream.
final class Pipe: ByteStream, @unchecked Sendable {
    weak var peer: Pipe?
    var origin: String { peer?.life.host.name ?? "" }
    private(set) var received: [UInt8] = []
    private let life: Life
    private let lan: Lan
    private let readers: WaitList
    private var packets: [(at: Duration, bytes: ArraySlice<UInt8>)] = []
    private var lineFreeAt: Duration = .zero
    private var isClosed = false
    private var hasLostData = false
    private(set) var datagrams: Datagrams?

    init(_ life: Life, on lan: Lan) {
        self.life = life
        self.lan = lan
        readers = WaitList(lan.world)
        life.pipes.append(self)
    }

    func read(into buffer: UnsafeMutableRawBufferPointer, timeout: Duration) -> Int? {
        let deadline = lan.world.now + timeout
        while !isClosed {
            if let packet = packets.first, packet.at <= lan.world.now {
                let count = min(packet.bytes.count, buffer.count)
                packet.bytes.prefix(count).withUnsafeBytes { buffer.copyMemory(from: $0) }
                packets[0].bytes.removeFirst(count)
                if count > 0 && packets[0].bytes.isEmpty { packets.removeFirst() }
                return count
            }
            guard lan.world.now < deadline else { return nil }
            readers.wait(until: min(packets.first?.at ?? deadline, deadline))
        }
        return 0
    }

    func write(_ bytes: UnsafeRawBufferPointer) throws(SystemError) {
        guard !isClosed else { throw SystemError("send", code: EPIPE) }
        guard !bytes.isEmpty else { return }
        try life.step()
        lan.count(bytes.count)
        transmit(Array(bytes))
    }

    func finishWriting() { if !isClosed { transmit([]) } }

    func openDatagramPath() -> (any DatagramPath)? {
        datagrams = Datagrams(lan.world) { [weak self] in self?.transmit(datagram: $0) }
        return datagrams
    }

    func close() {
        finishWriting()
        vanish()
    }

    /// As in a power cut: the other end is told nothing.
    func vanish() {
        isClosed = true
        readers.wakeAll()
    }

    private func transmit(_ bytes: [UInt8]) {
        hasLostData = hasLostData || lan.cutAt != nil
        guard !hasLostData else { return }
        peer?.packets.append((max(arrival(of: bytes), lan.streamsStallUntil), bytes[...]))
        peer?.received += bytes
        peer?.readers.wakeAll()
    }

    private func transmit(datagram: [UInt8]) {
        guard !isClosed, lan.cutAt == nil, lan.world.roll(1...100) > lan.datagramLoss else { return }
        peer?.datagrams?.deliver(datagram, at: arrival(of: datagram), hopLimit: 255 - lan.routers)
    }

    private func arrival(of bytes: [UInt8]) -> Duration {
        lineFreeAt = max(lineFreeAt, lan.world.now) + (lan.rate.map { Duration.seconds(bytes.count) / $0 } ?? .zero)
        return lineFreeAt + lan.delay
    }
}
