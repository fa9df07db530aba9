import PairSafeCrypto
import PairSafeStore

/// Sealing files into a closed safe's inbox. A drop's key is forgotten as soon as the drop is written.
struct Dropping: MachineOperation {
    let machine: MachineCore

    func drop(_ paths: [[UInt8]], into info: SafeInfo, call: CallContext) throws -> AddReport {
        try machine.occupied {
            let dropper = try Dropper(machine: machine, info)
            let walk = try SourceWalk(paths, besides: store.home, call: call)
            let total = walk.sources.reduce(0) { $0 + $1.size }
            try dropper.checkRoom(files: walk.sources.count, bytes: total)
            try dropper.inbox.drops.checkRoom(for: walk.sources.map(\.planned))
            var tally = Tally(.adding, on: ProgressMeter(call), items: walk.sources.count, total: total)
            defer { tally.finish() }
            var report = AddReport(skipped: walk.skipped)
            for source in walk.sources {
                do {
                    let file = try SourceFile(source)
                    let listing = file.listing(named: source.name, added: machine.scheduler.date, by: dropper.safe.side)
                    try dropper.drop { writer in
                        try file.stage(listing, with: writer) {
                            try call.cancellation.check()
                            tally.advance(by: $0)
                        }
                    }
                    report.added += 1
                    report.bytes += listing.size
                } catch let fault as Unusable {
                    report.skipped += 1
                    call.person.noticeSkipped(source.path, fault.reason)
                }
            }
            return report
        }
    }

    /// For content that was never a file. `read` returns 0 at its end.
    func drop(
        named name: [UInt8], into info: SafeInfo, cancellation: Cancellation,
        read: (UnsafeMutableRawBufferPointer) throws -> Int
    ) throws -> AddReport {
        try machine.occupied {
            try ItemName.check(name)
            let dropper = try Dropper(machine: machine, info)
            var listing = ItemMetadata(ofStreamNamed: name, added: machine.scheduler.date, by: dropper.safe.side)
            var total = 0
            try dropper.drop { writer in
                try writer.stage(stream: &listing) { buffer in
                    let count = try fill(buffer, unless: cancellation, read: read)
                    total += count
                    try dropper.checkRoom(files: 1, bytes: total)
                    return count
                }
            }
            return AddReport(added: 1, bytes: total)
        }
    }

    func discardDrops(in info: SafeInfo) throws -> Int {
        try machine.occupied {
            let safe = try store.state.safe(info)
            let inbox = try store.inbox(of: safe.id)
            let (ids, halves) = (inbox.ids(droppedBy: safe.side), try machine.halves(of: safe))
            try inbox.drops.remove(ids + ids.flatMap { id in halves.map { DropSeal.receipt(for: id, half: $0.half) } })
            return ids.count
        }
    }
}

private struct Dropper {
    let safe: KnownSafe
    let inbox: Inbox
    private let epoch: Epoch
    private let half: Half
    private let hybridKey: EncapsulationKey?
    private let load: (files: Int, bytes: Int)

    init(machine: MachineCore, _ info: SafeInfo) throws {
        safe = try machine.store.state.safe(info)
        guard safe.standing != .closed else { throw PairSafeError.closed(info.name, by: info.partner) }
        // With two epochs it is not known which halves will last, and a drop for the others could never be read.
        let lasting = safe.epochs.filter { [safe] in !Reminder.abandoned($0, of: safe.id, in: machine.store).isSet }
        guard safe.standing == .ready, lasting.count == 1,
            let only = try machine.halves(of: safe).first(where: { $0.epoch == lasting[0] })
        else {
            throw PairSafeError(
                .failed, "unfinished",
                "Creating, moving or rekeying \(safe.name) was interrupted. Open it together once. Nothing was dropped."
            )
        }

        (epoch, half) = only
        hybridKey = machine.store.state.partner(safe.partner)?.protection == .hybrid ? epoch.partnersHybridKey : nil
        guard hybridKey == nil || machine.environment.protection == .hybrid else {
            throw PairSafeError(
                .refused, .downgrade,
                "Drops for \(safe.name) are sealed with ML-KEM, which this machine now lacks. Nothing was dropped. To go "
                    + "on without it, open the safe together and say yes. \(ProtectionWording.remedy)")
        }
        inbox = try machine.store.inbox(of: safe.id)
        load = inbox.load
    }

    /// For all that this dropper drops, together.
    func checkRoom(files: Int, bytes: Int) throws {
        guard load.files + files > Limits.waitingDrops || load.bytes + bytes > Inbox.mostBytes else { return }
        throw PairSafeError(
            .failed, .limit,
            "The limit is 256 files and 2 GiB waiting in an inbox, and \(counted(load.files, "file")) "
                + "(\(byteCount(load.bytes))) wait there now. Open the safe together to accept them, or to add more.")
    }

    func drop(stage: (ItemWriter) throws -> SetEntry) throws {
        let (seal, key) = try DropSeal.make(
            by: safe.side, half: half, safe: safe.id, epoch: epoch, hybridKey: hybridKey)
        let keys = DropKeys(id: seal.id, key: key, safe: safe.id)
        _ = try inbox.drops.commit([stage(ItemWriter(store: inbox.drops, keys: keys, trailer: seal.trailer))])
    }
}
