import Glibc

/// What the window or the engine sends. Neither waits for an answer.
package protocol Packet: Wired {}

package enum Packets {
    package static let engineArgument: String = "--internal-engine"
    /// The engine's end of the socket pair.
    package static let engineDescriptor: Int32 = 3
    /// A picture of 4,096 by 4,096 pixels fits.
    static let largest: Int = 64 << 20

    private static let kinds: [any Packet.Type] = [
        Form.self, FormGone.self, Remark.self, Labour.self, Heartbeat.self, Blank.self, Listing.self, Cell.self,
        Sight.self,
        Footage.self, FormReply.self, Wish.self, CellsWanted.self, Gesture.self,
    ]

    /// With its length in front.
    package static func sealed(_ packet: some Packet) -> Parcel {
        var (packet, measure) = (packet, Wire(.measuring))
        var (kind, length) = (kinds.firstIndex { $0 == type(of: packet) } ?? -1, 0)
        measure.pass(&length, &kind, &packet)
        let parcel = Parcel(count: measure.offset)
        var wire = Wire(.writing, parcel.bytes)
        length = measure.offset - MemoryLayout<Int>.size
        wire.pass(&length, &kind, &packet)
        return parcel
    }

    /// Takes what follows the length. Nil if it is malformed.
    package static func opened(_ body: Parcel) -> (any Packet)? {
        defer { withExtendedLifetime(body) {} }
        var (wire, kind) = (Wire(.reading, body.bytes), -1)
        wire.pass(&kind)
        guard kinds.indices.contains(kind) else { return nil }
        var packet = kinds[kind].init()
        packet.pass(through: &wire)
        return wire.isBroken || wire.offset != body.bytes.count ? nil : packet
    }

    /// False if the other end is gone, or the socket's time for sending has run out.
    package static func write(_ parcel: Parcel, to socket: Int32) -> Bool {
        parcel.withBytes { bytes in
            var done = 0
            while let start = bytes.baseAddress, done < bytes.count {
                let count = send(socket, start + done, bytes.count - done, Int32(MSG_NOSIGNAL))
                if count < 0, errno != EINTR { return false }
                done += max(0, count)
            }
            return true
        }
    }
}

/// Gathers packets from a socket, however they are cut.
package struct PacketReader {
    package enum Outcome {
        case packet(any Packet)
        case nothingYet, ended
    }

    private let socket: Int32
    private var parcel: Parcel = Parcel(count: MemoryLayout<Int>.size)
    private var isBody: Bool = false
    private var filled: Int = 0

    package init(socket: Int32) { self.socket = socket }

    package mutating func next(waiting: Bool) -> Outcome {
        while let start = parcel.bytes.baseAddress {
            let count = recv(socket, start + filled, parcel.bytes.count - filled, waiting ? 0 : Int32(MSG_DONTWAIT))
            if count < 0, errno == EINTR { continue }
            guard count > 0 else { return count < 0 && errno == EAGAIN ? .nothingYet : .ended }
            filled += count
            guard filled == parcel.bytes.count else { continue }
            let length = isBody ? MemoryLayout<Int>.size : start.load(as: Int.self)
            guard (1...Packets.largest).contains(length) else { break }
            let whole = exchange(&parcel, with: Parcel(count: length))
            (isBody, filled) = (!isBody, 0)
            if !isBody { return Packets.opened(whole).map(Outcome.packet) ?? .ended }
        }
        return .ended
    }
}
