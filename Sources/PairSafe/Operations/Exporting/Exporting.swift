import PairSafeProtocol
import PairSafeSystem

/// The only way that plaintext leaves a safe, besides a mount. Each export takes the partner's yes.
struct Exporting: SafeOperation {
    let session: SafeSession
    let call: CallContext

    func export(_ items: [Item], to destination: [UInt8], isFlat: Bool = false) throws -> ExportReport {
        guard !items.isEmpty else {
            try session.permissions.checkExportAllowed()
            return ExportReport()
        }
        try session.permissions.checkExportAllowed(for: request(for: items))
        if let status = try? Folder.current.status(of: destination, followingLink: true), status.kind != .folder {
            throw PairSafeError(
                .failed, "bad-destination", "\(readable(destination)) is not a folder. Nothing was exported.")
        }
        let (permit, tally) = try askPartner(for: items)
        var exported: [Logbook.Named] = []
        defer {
            itemSet.log.note(.exported, by: .you, exported)
            if exported.isEmpty { permit.returnUnused() }
        }
        do {
            var export = try FolderExport(
                to: ExportFolder(destination, for: items, isFlat: isFlat), permit: permit, tally: tally,
                session: session, call: call)
            return try export.run(items, exported: &exported)
        } catch let error as SystemError {
            throw PairSafeError(
                .failed, error.isDiskFull ? "disk-full" : "bad-destination",
                "Cannot write \(byteCount(tally.total)) to \(readable(destination)): \(error). No partial file was left."
            )
        }
    }

    /// Exports to something other than a file. `begin` runs once the partner has agreed.
    func export(
        _ item: Item, begin: (ExportPermit) throws -> Void,
        write: (UnsafeRawBufferPointer, _ mustStop: () -> Bool) throws -> Void
    ) throws {
        var ((permit, tally), hasBegun) = (try askPartner(for: [item]), false)
        defer {
            tally.finish()
            if !hasBegun { permit.returnUnused() }
        }
        let reader = try files.reader(of: item)
        try files.prepareReading([item.itemID], during: call)
        try permit.check(during: call)
        itemSet.log.note(.exported, by: .you, [(item.itemID, item.name)])
        hasBegun = true
        try begin(permit)
        try reader.stream { part, _ in
            try permit.check(during: call)
            do {
                try write(part) { (try? permit.check(during: call)) == nil }
            } catch {
                try permit.check(during: call)
                throw error
            }
            tally.advance(by: part.count)
        }
    }

    func permitMount() throws -> ExportPermit {
        let permit = try session.permissions.permit(for: .mount, during: call)
        try permit.check()
        itemSet.log.note(.mounted, by: .you)
        return permit
    }

    private func askPartner(for items: [Item]) throws -> (ExportPermit, Tally) {
        let permit = try session.permissions.permit(for: request(for: items), during: call)
        return (permit, Tally(.exporting, on: meter, items: items.count, total: items.reduce(0) { $0 + $1.size }))
    }

    private func request(for items: [Item]) -> Request {
        .export(
            count: items.count, bytes: items.reduce(0) { $0 + $1.size },
            first: items.prefix(Request.mostItemsNamed).map(\.itemID))
    }
}
