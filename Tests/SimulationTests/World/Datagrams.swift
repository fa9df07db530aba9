import PairSafeSystem

/// One end of the second route beside a `Pipe`.
final class Datagrams: DatagramPath, @unchecked Sendable {
    private let world: World
    private let transmit: ([UInt8]) -> Void
    private let readers: WaitList
    private var travelling: [(at: Duration, bytes: [UInt8], hopLimit: Int)] = []
    private var isClosed = false

    init(_ world: World, transmit: @escaping ([UInt8]) -> Void) {
        self.world = world
        self.transmit = transmit
        readers = WaitList(world)
    }

    func deliver(_ datagram: [UInt8], at time: Duration, hopLimit: Int) {
        travelling.append((time, datagram, hopLimit))
        readers.wakeAll()
    }

    func send(_ datagram: [UInt8]) { transmit(datagram) }

    func receive(atMost limit: Int, timeout: Duration) -> (bytes: [UInt8], hopLimit: Int?)? {
        let deadline = world.now + timeout
        while !isClosed, world.now < deadline {
            if let first = travelling.first, first.at <= world.now {
                return (Array(travelling.removeFirst().bytes.prefix(limit)), first.hopLimit)
            }
            readers.wait(until: min(travelling.first?.at ?? deadline, deadline))
        }
        return nil
    }

    func close() {
        isClosed = true
        readers.wakeAll()
    }
}
