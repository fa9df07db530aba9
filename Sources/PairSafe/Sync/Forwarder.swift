import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// Sends items to the partner while they are being encrypted, for as long as the link keeps up. Whatever it leaves
/// out, the partner fetches once the item has been announced.
struct Forwarder {
    private static let firstPatience: Duration = .milliseconds(150)
    private static let mostPatience: Duration = .seconds(1)
    private static let pauseAfterGivingUp: Duration = .seconds(2)

    private let connection: Connection
    private let scheduler: any Scheduler
    private var trail: CacheTrail = CacheTrail()
    /// How long we may still wait for the link. Working earns twice its time, so a slow link cannot slow an `add`.
    private var patience: Duration = firstPatience
    private var lastSent: Duration
    private var pausedUntil: Duration = .zero
    private var current: ItemID?

    init(_ conversation: Conversation) {
        connection = conversation.connection
        scheduler = conversation.call.scheduler
        lastSent = scheduler.now
    }

    mutating func forward(_ part: ItemWriter.Part) {
        if part.offset == 0 { current = scheduler.now >= pausedUntil ? part.entry.id : nil }
        guard current == part.entry.id else { return }
        let deadline = scheduler.now + min(patience + (scheduler.now - lastSent) * 2, Self.mostPatience)
        var rest = part.bytes
        while !rest.isEmpty {
            guard let room = connection.roomForBulk(until: deadline) else {
                (current, patience, pausedUntil) = (nil, Self.firstPatience, scheduler.now + Self.pauseAfterGivingUp)
                lastSent = pausedUntil
                return
            }
            let offset = part.offset + part.bytes.count - rest.count
            connection.send(.early(part.entry, offset: offset, rest.prefix(room)))
            rest = rest.dropFirst(room)
        }
        lastSent = scheduler.now
        patience = deadline - lastSent
        trail.follow(part.file, written: part.offset..<(part.offset + part.bytes.count), of: part.entry.size)
    }
}
