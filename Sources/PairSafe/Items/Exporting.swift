import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

extension SafeSession {
    /// The only way that plaintext reaches a disk.
    package func export(_ items: [Item], to destination: [UInt8], cancellation: Cancellation) throws -> ExportReport {
        try perform(cancellation) { call in
            let bans = try checkExportAllowed()
            guard !items.isEmpty else { return ExportReport() }
            if let status = try? Folder.current.status(of: destination, followingLink: true), status.kind != .folder {
                throw PairSafeError(
                    .failed, "bad-destination", "\(readable(destination)) is not a folder. Nothing was exported.")
            }
            let (bytes, number) = try requestExport(of: items, during: call)
            var exported: [Logbook.Named] = []
            defer {
                contents.log.note(.exported, by: .you, exported)
                // The partner has logged their yes, and this tells them that nothing came of it.
                if exported.isEmpty { connection.send(.withdraw(number)) }
            }
            do {
                var exporting = try Exporting(
                    visit: self, call: call, bans: bans, folder: ExportFolder(destination, for: items),
                    count: items.count, bytes: bytes)
                return try exporting.run(items, exported: &exported)
            } catch let error as SystemError {
                throw PairSafeError(
                    .failed, error.isDiskFull ? "disk-full" : "bad-destination",
                    "Cannot write \(byteCount(bytes)) to \(readable(destination)): \(error). No partial file was left.")
            }
        }
    }

    /// Exports to something other than a file. `begin` runs once the partner has agreed.
    func export(
        _ item: Item, cancellation: Cancellation, begin: () throws -> Void,
        write: (UnsafeRawBufferPointer, _ mustStop: () -> Bool) throws -> Void
    ) throws {
        try perform(cancellation) { call in
            let bans = try checkExportAllowed()
            let (bytes, number) = try requestExport(of: [item], during: call)
            var (tally, hasBegun) = (Tally(.exporting, on: meter, items: 1, total: bytes), false)
            defer {
                tally.finish()
                if !hasBegun { connection.send(.withdraw(number)) }
            }
            let reader = try contents.reader(of: item)
            let ids = [ItemID(hex: item.id) ?? .none]
            try prepareReading(ids[...], during: call)
            func checkStillWanted() throws {
                try call.cancellation.check()
                try checkExportAllowed(since: bans)
            }
            try checkStillWanted()
            contents.log.note(.exported, by: .you, [(ids[0], item.name)])
            hasBegun = true
            try begin()
            try reader.stream { part, _ in
                try checkStillWanted()
                do {
                    try write(part) { (try? checkStillWanted()) == nil }
                } catch {
                    try checkStillWanted()
                    throw error
                }
                tally.advance(by: part.count)
            }
        }
    }

    /// Returns the items' size and the request's number, once the partner has agreed.
    private func requestExport(of items: [Item], during call: CallContext) throws -> (bytes: Int, number: UInt32) {
        let bytes = items.reduce(0) { $0 + $1.size }
        let first = items.prefix(Request.mostItemsNamed).compactMap { ItemID(hex: $0.id) }
        return (bytes, try request(.export(count: items.count, bytes: bytes, first: first), during: call))
    }
}

private struct Exporting {
    private let visit: SafeSession
    private let call: CallContext
    private let bans: Int
    private let folder: ExportFolder
    private var trail: CacheTrail = CacheTrail()
    private var tally: Tally
    private var report: ExportReport = ExportReport()

    init(visit: SafeSession, call: CallContext, bans: Int, folder: ExportFolder, count: Int, bytes: Int) {
        self.visit = visit
        self.call = call
        self.bans = bans
        self.folder = folder
        tally = Tally(.exporting, on: visit.meter, items: count, total: bytes)
    }

    /// The files are durable on return, since people remove an item once they have exported it.
    mutating func run(_ items: [Item], exported: inout [Logbook.Named]) throws -> ExportReport {
        defer { tally.finish() }
        let ids = items.map { ItemID(hex: $0.id) ?? .none }
        for (index, item) in items.enumerated() {
            guard !folder.limits.isTooLarge(item.size) else {
                report.skipped += 1
                call.person.noticeSkipped(item.name, "FAT32 holds no file of 4 GiB or more; use a disk with exFAT")
                continue
            }
            try visit.prepareReading(ids, at: index, during: call)
            do {
                if try survivesReading({ try write(item) }) {
                    exported.append((ids[index], item.name))
                } else {
                    report.damaged += 1
                    let cause =
                        visit.contents.items.refusalMessage(for: ids[index])
                        ?? "It is damaged. Try \"verify --repair\"."
                    call.person.notice("damaged", "\(readable(item.name)) was not exported. \(cause)")
                }
            } catch let error as PairSafeError where error.code == "removed" || error.code == "no-part" {
                report.skipped += 1
                call.person.noticeSkipped(
                    item.name, error.code == "removed" ? "it has been removed" : "it has not synced yet")
            } catch let fault as DestinationFault {
                if fault.cause.isDiskFull { throw fault.cause }
                report.skipped += 1
                let reason = fault.cause.isExisting ? "a file of that name is already there" : fault.cause.description
                call.person.noticeSkipped(item.name, reason)
            }
        }
        try folder.finish()
        return report
    }

    private mutating func write(_ item: Item) throws {
        try checkAllowed()
        let reader = try visit.contents.reader(of: item)
        let path = try folder.write(item) { file in
            try reader.stream { part, offset in
                try checkAllowed()
                try DestinationFault.from { try file.write(part, at: offset) }
                trail.follow(file, written: offset..<(offset + part.count), of: reader.listing.size)
                tally.advance(by: part.count)
            }
            // Not every file system keeps times.
            try? file.setModified(
                seconds: reader.listing.modifiedSeconds, nanoseconds: reader.listing.modifiedNanoseconds)
        } willKeep: {
            try checkAllowed()
        }
        if path != item.name {
            call.person.notice("renamed", "\(readable(item.name)) was written as \(readable(path)).")
        }
        report.exported += 1
        report.bytes += item.size
    }

    private func checkAllowed() throws {
        try call.cancellation.check()
        try visit.checkExportAllowed(since: bans)
    }

}
