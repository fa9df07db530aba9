import PairSafeCrypto

/// One end of a connection, between frames and messages: heartbeats, credit and reassembly.
package struct Channel {
    /// How far the latest urgent message has come.
    private enum Urgent {
        case queued(behind: Int)
        case sent(credit: UInt64)
    }

    /// A peer that asks and asks without reading our answers is dropped once this much is waiting for it.
    private static let mostUnsent: Int = 32 << 20

    package var presence: Presence
    package private(set) var allowance: Allowance = .stranger
    package private(set) var hasPeerLeft: Bool = false
    package private(set) var wasPeerIdle: Bool = false

    private var window: SendWindow = SendWindow()
    private var unsent: ByteQueue = ByteQueue()
    private var urgent: Urgent = .sent(credit: 0)
    private var owedEcho: UInt64?
    private var owesTrust: Bool = false

    private var arrived: Queue<ArraySlice<UInt8>> = Queue()
    private var arrivedCost: Int = 0
    private var consumedCost: UInt64 = 0
    private var creditedCost: UInt64 = 0
    private var partial: ByteQueue = ByteQueue()
    private var nextMessageSize: Int?

    package init(now: Duration) { presence = Presence(now: now) }

    /// How many bytes of an item to put in one message, so that others need not wait long behind it.
    package var pieceSize: Int { window.frameSize - 48 }
    package var wantsMoreBulk: Bool { unsent.count < 6 * window.frameSize }
    /// Waking the senders only now lets each of them queue several pieces at a go.
    package var isRunningDry: Bool { unsent.count < 3 * window.frameSize }
    /// True once as much has been consumed without credit as still waits. Less can go with the next heartbeat.
    package var isCreditPressing: Bool { consumedCost > creditedCost && consumedCost - creditedCost >= arrivedCost }
    /// Heartbeats and credit aside.
    package var hasFramesToSend: Bool {
        (owedEcho != nil && !withholdsEchoes) || owesTrust || (hasUnsent && window.hasRoom)
    }
    package var hasUnsent: Bool { unsent.count > 0 }
    package var hasArrivals: Bool { !arrived.isEmpty }

    /// Lifts the limits that protect us from strangers.
    package mutating func trust() {
        owesTrust = owesTrust || allowance != .trusted
        allowance = .trusted
    }

    /// Takes the result of `Message.encoded`.
    package mutating func send(encoded message: [UInt8]) throws(ProtocolError) {
        guard unsent.count < Self.mostUnsent else { throw .oversize }
        unsent.append(message[...])
    }

    /// The other side must read this message, or lock: nothing is echoed until it has given credit for it.
    /// It has to fit the smallest frame.
    package mutating func sendUrgently(encoded message: [UInt8]) throws(ProtocolError) {
        urgent = .queued(behind: unsent.count)
        try send(encoded: message)
    }

    private var withholdsEchoes: Bool {
        guard case .sent(let credit) = urgent else { return true }
        return window.credited < credit
    }

    /// Returns the answer, if any.
    package mutating func receive(_ pulse: Pulse, at now: Duration) -> Pulse? {
        let answer = presence.receive(pulse, at: now)
        return withholdsEchoes ? nil : answer
    }

    /// The frames to write now: all that is urgent, then at most one of data.
    package mutating func framesToSend(at now: Duration) -> [Frame] {
        var frames: [Frame] = []
        if !withholdsEchoes, let number = owedEcho.take() { frames.append(.echo(number)) }
        if let number = presence.heartbeat(at: now) { frames.append(.heartbeat(number)) }
        if owesTrust { frames.append(.trust) }
        if creditedCost < consumedCost { frames.append(.credit(consumedCost)) }
        (owesTrust, creditedCost) = (false, consumedCost)
        if hasUnsent && window.hasRoom { frames.append(.data(takeData(at: now))) }
        return frames
    }

    /// An urgent message starts a frame. Credit for one that it shared would come while the other side was still
    /// busy with the message before.
    private mutating func takeData(at now: Duration) -> ArraySlice<UInt8> {
        var limit = window.frameSize
        if case .queued(let ahead) = urgent, ahead > 0 { limit = min(limit, ahead) }
        let data = unsent.take(atMost: limit)
        window.send(data.count, at: now)
        if case .queued(let ahead) = urgent {
            urgent = ahead > 0 ? .queued(behind: ahead - data.count) : .sent(credit: window.sent)
        }
        return data
    }

    package mutating func receive(_ frame: Frame, at now: Duration) throws(ProtocolError) {
        switch frame {
        case .heartbeat(let number): owedEcho = number
        case .echo(let number): try presence.receiveEcho(number, at: now)
        case .credit(let total): try window.receiveCredit(total, at: now)
        case .trust: window.allowance = .trusted
        case .leave: hasPeerLeft = true
        case .idle: wasPeerIdle = true
        case .data(let bytes):
            arrivedCost += Allowance.cost(ofData: bytes.count)
            guard arrivedCost <= allowance.unconsumed else { throw .oversize }
            arrived.append(bytes)
        }
    }

    /// The next whole message, if it has arrived. Credit is granted only here, so a slow reader slows the sender.
    package mutating func nextMessage() throws(ProtocolError) -> Message? {
        while true {
            if nextMessageSize == nil && partial.count >= 4 {
                let size = partial.take(4).reduce(0) { $0 << 8 | Int($1) }
                guard size <= allowance.message else { throw .oversize }
                nextMessageSize = size
            }
            if let size = nextMessageSize, partial.count >= size {
                nextMessageSize = nil
                return try Message(parsing: partial.take(size))
            }
            guard let bytes = arrived.popFirst() else { return nil }
            arrivedCost -= Allowance.cost(ofData: bytes.count)
            consumedCost += UInt64(Allowance.cost(ofData: bytes.count))
            partial.append(bytes)
        }
    }
}
