import PairSafeStore
import Synchronization

/// Reads any part of one item, from any thread. The lock wipes it, whoever still holds it.
package final class ContentReader: Sendable {
    /// Shared with the lock's handler, which must not keep the reader itself alive.
    private final class Source: @unchecked Sendable {
        let guardian: Mutex<Void> = Mutex(())
        var reader: ItemReader?
    }

    package let size: Int
    private let keys: any KeySource
    private let lifetime: Cancellation
    private let source: Source = Source()
    private let handlerNumber: Int

    /// Where reads are seen, each is logged with its key. Elsewhere only those are that the person makes.
    init(_ item: Item, in session: SafeSession, isByPerson: Bool = false) throws {
        (keys, lifetime) = (session.context.keys, session.life.lifetime)
        let reader = try session.context.items.files.reader(of: item)
        // In a strict safe this waits for the partner, which a later read must not do while it holds the source.
        if keys.readsAreSeen { _ = try keys.contentKey(of: item.itemID, epoch: reader.epoch) }
        if isByPerson, !keys.readsAreSeen { session.context.items.log.noteOwnRead(of: item) }
        size = reader.listing.size
        source.reader = reader

        // A read that is under way may be waiting for the disk, and the lock must not. That read wipes instead.
        handlerNumber = lifetime.whenCancelled { [source] in
            _ = source.guardian.withLockIfAvailable { _ in source.reader = nil }
        }
    }

    deinit { lifetime.forget(handlerNumber) }

    /// Fills `buffer`, short only at the end of the item.
    package func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws -> Int {
        defer { if lifetime.isCancelled { source.guardian.withLock { _ in source.reader = nil } } }
        return try explained {
            try source.guardian.withLock { _ in
                try keys.checkOpen()
                var filled = 0
                while filled < buffer.count, let part = try source.reader?.content(at: offset + filled), !part.isEmpty {
                    let taken = UnsafeRawBufferPointer(rebasing: part.prefix(buffer.count - filled))
                    UnsafeMutableRawBufferPointer(rebasing: buffer[filled...]).copyMemory(from: taken)
                    filled += taken.count
                }
                return filled
            }
        }
    }
}
