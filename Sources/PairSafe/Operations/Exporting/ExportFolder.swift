import PairSafeSystem

/// Where an export's items go. A safe can hold names that a file system cannot, and each must still have a way out.
/// File systems do not say beforehand what they take, so the forms of a name are tried in turn.
final class ExportFolder {
    private static let mostSeparateFlushes: Int = 8

    let limits: FileSystemLimits
    private let root: Folder
    private let flushesEach: Bool
    /// By item ID, if the folders are left out.
    private let flatNames: [String: [UInt8]]?
    private let itemNames: Set<ArraySlice<UInt8>>
    private var folderNames: Set<ArraySlice<UInt8>> = []
    /// The form that each folder's last part has taken, by the folder's name in the safe.
    private var folderForms: [ArraySlice<UInt8>: [UInt8]] = [:]
    /// The names in folders where one was found taken, by the folder's name in the safe.
    private var listings: [ArraySlice<UInt8>: Set<[UInt8]>] = [:]

    init(_ destination: [UInt8], for items: [Item], isFlat: Bool = false) throws {
        root = try Folder.current.makeFolders(destination)
        limits = try FileSystemLimits(under: root)
        flushesEach = items.count <= Self.mostSeparateFlushes || !root.canFlushFileSystem
        let names = isFlat ? FlatNames.of(items) : items.map(\.name)
        flatNames = isFlat ? Dictionary(zip(items.map(\.id), names), uniquingKeysWith: { first, _ in first }) : nil
        itemNames = Set(names.map { $0[...] })
        for name in names {
            var rest = name[...]
            while let slash = rest.lastIndex(of: ItemName.separator), folderNames.insert(name[..<slash]).inserted {
                rest = name[..<slash]
            }
        }
    }

    /// The path that the person expects the item to get.
    func usualPath(of item: Item) -> [UInt8] { flatNames == nil ? item.name : FlatNames.baseName(of: item.name) }

    /// Has `fill` write the item's file, and returns the path that it got. `willKeep` may still stop it.
    func write(_ item: Item, fill: (File) throws -> Void, willKeep: () throws -> Void) throws -> [UInt8] {
        // A file whose name is also a folder's gets the start of its ID added.
        let wanted = flatNames?[item.id] ?? item.name
        let name = folderNames.contains(wanted[...]) ? wanted + "~\(item.id.prefix(8))".utf8 : wanted
        let parts = name.split(separator: ItemName.separator)
        var (folder, folderName, path) = (root, name[..<0], [UInt8]())
        for part in parts.dropLast() {
            let form = try folderForms[name[..<part.endIndex]] ?? makeFolder(part, in: folder, named: folderName)
            folderName = name[..<part.endIndex]
            folderForms[folderName] = form
            // No link below the destination is followed, so nothing lands outside it.
            folder = try DestinationFault.from { try folder.folder(form, followingLink: false) }
            path += form + [ItemName.separator]
        }
        let form = try fit(parts.last ?? [], in: folder, named: folderName) { form in
            let output = try DestinationFault.from { try NewFile(form, in: folder) }
            try fill(output.file)
            if flushesEach { try DestinationFault.from { try output.file.flush() } }
            try willKeep()
            try DestinationFault.from { try output.keep() }
        }
        if flushesEach { try DestinationFault.from { try folder.flush() } }
        return path + form
    }

    /// Makes all that was written durable.
    func finish() throws { if !flushesEach { try root.flushFileSystem() } }

    private func makeFolder(_ part: ArraySlice<UInt8>, in parent: Folder, named parentName: ArraySlice<UInt8>) throws
        -> [UInt8]
    {
        try fit(part, in: parent, named: parentName) { form in
            if try DestinationFault.from({ try parent.makeFolder(form) }) {
                if flushesEach { try DestinationFault.from { try parent.flush() } }
            } else if !isListed(form, in: parent, named: parentName) {
                throw DestinationFault(cause: .existing)
            }
        }
    }

    /// Returns the first form of which `make` could make something.
    private func fit(
        _ part: ArraySlice<UInt8>, in folder: Folder, named folderName: ArraySlice<UInt8>,
        make: ([UInt8]) throws -> Void
    ) throws -> [UInt8] {
        var firstFault: DestinationFault?
        for form in forms(of: Array(part), in: folderName) {
            if limits.altersNames, !NameForms.suitsWindows(form) { continue }
            do {
                try make(form)
                return form
            } catch let fault as DestinationFault {
                // A name that is taken but not listed differs from another only in case, or the like.
                let isClash = fault.cause.isExisting && !isListed(form, in: folder, named: folderName)
                guard isClash || fault.cause.mayRefuseName else { throw fault }
                firstFault = firstFault ?? fault
            }
        }
        throw firstFault ?? DestinationFault(cause: .existing)
    }

    /// A changed form must not be the own name of something else in the export.
    private func forms(of part: [UInt8], in folderName: ArraySlice<UInt8>) -> [[UInt8]] {
        let start: ArraySlice<UInt8> = folderName.isEmpty ? [] : folderName + [ItemName.separator]
        return NameForms.of(part, longest: limits.longestName).map { form in
            var form = form
            while form != part, case let name = start + form[...],
                itemNames.contains(name) || folderNames.contains(name)
            {
                form = NameForms.of(form, longest: limits.longestName)[1]
            }
            return form
        }
    }

    private func isListed(_ name: [UInt8], in folder: Folder, named folderName: ArraySlice<UInt8>) -> Bool {
        guard let names = listings[folderName] ?? (try? Set(folder.names())) else { return true }
        listings[folderName] = names
        return names.contains(name)
    }
}

/// The destination failed, not the safe.
struct DestinationFault: Error {
    let cause: SystemError

    static func from<Value>(_ step: () throws -> Value) throws -> Value {
        do { return try step() } catch let error as SystemError { throw DestinationFault(cause: error) }
    }
}
