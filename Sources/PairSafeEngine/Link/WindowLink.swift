import Glibc
import PairSafeSystem
import PairSafeWire

/// The engine's end of the socket. Sending never blocks, so a window that is slow holds nothing up.
final class WindowLink: Sendable {
    private let socket: Int32
    private let queue: Monitor<[Parcel]> = Monitor([], on: SystemScheduler())

    private let isMuted: Monitor<Bool> = Monitor(false, on: SystemScheduler())

    init(socket: Int32 = Packets.engineDescriptor) {
        self.socket = socket
        SystemScheduler().spawn("to the window") { [queue] in
            while Packets.write(queue.wait { $0.isEmpty ? nil : $0.removeFirst() }, to: socket) {}
        }
    }

    /// The channel hands out pixels without the partner's yes, so it is only for the window that lies beside this program.
    static var isFromWindow: Bool {
        guard let parent = realpath("/proc/\(getppid())/exe", nil) else { return false }
        defer { free(parent) }
        return String(cString: parent) == Translation.programFolder + "pairsafe-desktop"
    }

    var isBehind: Bool { queue.withLock { $0.count > 1 } }

    func send(_ packet: some Packet) {
        let parcel = Packets.sealed(packet)
        isMuted.withLock { if !$0 { queue.update { $0.append(parcel) } } }
    }

    /// It overtakes whatever still waits, and nothing is sent after it until `resume`.
    func blank() {
        let parcel = Packets.sealed(Blank())
        isMuted.withLock { isMuted in
            isMuted = true
            queue.update { $0 = [parcel] }
        }
    }

    /// Once all that knew the safe's names has ended.
    func resume() { isMuted.withLock { $0 = false } }

    /// Blocks until the window is gone.
    func receive(_ take: (any Packet) -> Void) {
        var reader = PacketReader(socket: socket)
        while case .packet(let packet) = reader.next(waiting: true) { take(packet) }
    }
}
