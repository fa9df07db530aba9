import PairSafeBase
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// Sends items to the partner while they are being encrypted, for as long as the link keeps up. Whatever it leaves
/// out, the partner fetches once the item has been announced.
struct Forwarder {
    /// What is sent earns time to wait for the link: 125 MB or 5,000 items a second.
    /// A slower link costs an `add` only the first patience, after each pause.
    private static let patiencePerByte: Duration = .nanoseconds(8)
    private static let patiencePerItem: Duration = .microseconds(200)
    private static let firstPatience: Duration = .milliseconds(150)
    private static let mostPatience: Duration = .seconds(2)
    private static let pauseAfterGivingUp: Duration = .seconds(2)
    /// Small items go several at a time, which saves waking three threads for each.
    private static let bundle: Int = 96 << 10

    private let connection: Connection
    private let scheduler: any Scheduler
    private var patience: Duration = firstPatience
    private var pausedUntil: Duration = .zero
    private var current: ItemID?
    private var unsent: (messages: [[UInt8]], bytes: Int) = ([], 0)
    private var pieceSize: Int = 0

    init(_ conversation: Conversation) {
        connection = conversation.connection
        scheduler = conversation.call.scheduler
    }

    mutating func forward(_ part: ItemWriter.Part) {
        if part.offset == 0 {
            current = scheduler.now >= pausedUntil ? part.entry.id : nil
            if current != nil { patience += Self.patiencePerItem }
        }
        guard current == part.entry.id else { return }
        var rest = part.bytes
        while !rest.isEmpty {
            guard !unsent.messages.isEmpty || awaitRoom() else { return }
            let piece = rest.prefix(pieceSize)
            unsent.messages.append(
                Message.early(part.entry, offset: part.offset + part.bytes.count - rest.count, piece).encoded)
            unsent.bytes += piece.count
            if unsent.bytes >= min(Self.bundle, pieceSize) { flush() }
            patience += Self.patiencePerByte * piece.count
            rest = rest.dropFirst(piece.count)
        }
    }

    /// Call before the items are announced.
    mutating func flush() {
        if !unsent.messages.isEmpty { connection.send(encoded: unsent.messages) }
        unsent = ([], 0)
    }

    private mutating func awaitRoom() -> Bool {
        let deadline = scheduler.now + min(patience, Self.mostPatience)
        guard let room = connection.roomForBulk(until: deadline) else {
            (current, patience, pausedUntil) = (nil, Self.firstPatience, scheduler.now + Self.pauseAfterGivingUp)
            return false
        }
        (pieceSize, patience) = (room, deadline - scheduler.now)
        return true
    }
}
