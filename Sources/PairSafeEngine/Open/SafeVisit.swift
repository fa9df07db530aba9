import PairSafe
import PairSafeBrowsing
import PairSafeProtocol
import PairSafeSystem
import PairSafeWire

/// One opening of a safe. It hands each of the window's wishes, in order, to the part that it is for.
final class SafeVisit: Sendable {
    let safe: OpenSafe
    private let person: WindowPerson
    private let desk: FormDesk
    private let wishes: (stream: AsyncStream<any Packet>, continuation: AsyncStream<any Packet>.Continuation) =
        AsyncStream.makeStream()

    init(_ safe: OpenSafe, person: WindowPerson, desk: FormDesk) {
        (self.safe, self.person, self.desk) = (safe, person, desk)
    }

    func take(_ packet: any Packet) { wishes.continuation.yield(packet) }

    /// Returns at the lock, with the imports that it has cut short.
    func run(resuming unfinished: [Wish]) async -> (LockReason, unfinished: [Wish]) {
        if Task.isCancelled { safe.lock() }
        // From here on only a lock ends it, and the visit must get to its end.
        return await Task { await attend(resuming: unfinished) }.value
    }

    private func attend(resuming unfinished: [Wish]) async -> (LockReason, unfinished: [Wish]) {
        let (link, search) = (desk.link, ItemSearch(for: safe))
        keepWindowOpen()
        let shelf = Shelf(of: safe, search: search, person: person, link: link)
        let (tiles, looking) = (
            TileSupply(of: safe, link: link), Looking(in: safe, shelf: shelf, person: person, desk: desk)
        )
        let chores = Chores(in: safe, shelf: shelf, search: search, person: person, desk: desk)
        await shelf.start { await looking.follow($0) }
        await looking.listenToPartner()
        person.noteSafeIsShown { tiles.figures(for: $0) }
        search.workInBackground()
        await chores.start(resuming: unfinished)
        for await packet in wishes.stream where safe.lockReason == nil {
            switch packet {
            case let wanted as CellsWanted:
                if let page = await shelf.page(wanted) { tiles.supply(page) }
            case let gesture as Gesture:
                if gesture.kind != .resize, gesture.kind != .cover { safe.noteActivity() }
                await shelf.take(gesture)
                await looking.take(gesture)
            case let wish as Wish:
                safe.noteActivity()
                guard await !looking.take(wish.deed), await !shelf.take(wish, opening: looking) else { continue }
                let viewed = await looking.item(seenAs: wish.sight).map(GalleryEntry.item)
                let selected = await shelf.entries(for: wish)
                await chores.take(wish, on: viewed.map { [$0] } ?? selected, in: shelf.place(of: wish))
            default:
                break
            }
        }
        await looking.stop()
        let interrupted = await chores.stop()
        person.forgetSafe()
        link.resume()
        return (await safe.waitUntilLocked(), interrupted)
    }

    /// The heartbeats go through the safe's own locks, so they stop if that hangs. None can follow the news of the lock.
    private func keepWindowOpen() {
        let (link, isOpen, partner) = (
            desk.link, Monitor(true, on: SystemScheduler()), escapingHiddenCharacters(safe.partner)
        )
        @Sendable func beat() -> Bool {
            var beat = Heartbeat()
            beat.isLinkSlow = safe.isLinkSlow
            beat.presence = beat.isLinkSlow ? tr("%s is here, on a slow link", partner) : tr("%s is here", partner)
            guard safe.lockReason == nil else { return false }
            return isOpen.withLock { isOpen in
                if isOpen { link.send(beat) }
                return isOpen
            }
        }
        _ = beat()
        safe.whenLocked { [continuation = wishes.continuation] in
            isOpen.withLock { isOpen in
                isOpen = false
                link.blank()
            }
            continuation.finish()
        }
        SystemScheduler().spawn("heartbeat") { while beat() { SystemScheduler().sleep(for: Heartbeat.interval) } }
    }
}
