import PairSafeStore

/// Writes the items of one export as files.
struct FolderExport: SafeOperation {
    let session: SafeSession
    let call: CallContext
    private let permit: ExportPermit
    private let folder: ExportFolder
    private var trail: CacheTrail = CacheTrail()
    private var tally: Tally
    private var report: ExportReport = ExportReport()

    init(to folder: ExportFolder, permit: ExportPermit, tally: Tally, session: SafeSession, call: CallContext) {
        (self.folder, self.permit, self.tally, self.session, self.call) = (folder, permit, tally, session, call)
    }

    /// The files are durable on return, since people remove an item once they have exported it.
    mutating func run(_ items: [Item], exported: inout [Logbook.Named]) throws -> ExportReport {
        defer { tally.finish() }
        let ids = items.map(\.itemID)
        for (index, item) in items.enumerated() {
            guard !folder.limits.isTooLarge(item.size) else {
                report.skipped += 1
                person.noticeSkipped(item.name, "FAT32 holds no file of 4 GiB or more; use a disk with exFAT")
                continue
            }
            try files.prepareReading(ids, at: index, during: call)
            do {
                if try survivesReading({ try write(item) }) {
                    exported.append((ids[index], item.name))
                } else {
                    report.damaged += 1
                    let cause =
                        files.refusalMessage(for: ids[index])
                        ?? "It is damaged. Try \"verify --repair\"."
                    person.notice(.damaged, "\(readable(item.name)) was not exported. \(cause)")
                }
            } catch let error as PairSafeError where error.cause == .removed || error.cause == .noPart {
                report.skipped += 1
                person.noticeSkipped(
                    item.name, error.cause == .removed ? "it has been removed" : "it has not synced yet")
            } catch let fault as DestinationFault {
                if fault.cause.isDiskFull { throw fault.cause }
                report.skipped += 1
                let reason = fault.cause.isExisting ? "a file of that name is already there" : fault.cause.description
                person.noticeSkipped(item.name, reason)
            }
        }
        try folder.finish()
        return report
    }

    private mutating func write(_ item: Item) throws {
        try permit.check(during: call)
        let reader = try files.reader(of: item)
        let path = try folder.write(item) { file in
            try reader.stream { part, offset in
                try permit.check(during: call)
                try DestinationFault.from { try file.write(part, at: offset) }
                trail.follow(file, written: offset..<(offset + part.count), of: reader.listing.size)
                tally.advance(by: part.count)
            }
            // Not every file system keeps times.
            try? file.setModified(
                seconds: reader.listing.modifiedSeconds, nanoseconds: reader.listing.modifiedNanoseconds)
        } willKeep: {
            try permit.check(during: call)
        }
        if path != folder.usualPath(of: item) {
            person.notice(.renamed, "\(readable(item.name)) was written as \(readable(path)).")
        }
        report.exported += 1
        report.bytes += item.size
    }

}
