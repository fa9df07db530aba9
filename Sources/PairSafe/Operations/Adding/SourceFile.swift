import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// A fault of the file being added. It costs that file alone, whereas a fault of the home ends the command.
struct Unusable: Error {
    let reason: String
}

/// A file that is being read into a safe.
struct SourceFile {
    let status: FileStatus
    private let file: File

    init(_ source: SourceWalk.Source) throws {
        do throws(SystemError) {
            file = try Folder.current.openForReading(source.path, followingLink: source.isNamedByPerson)
            status = try file.status()
        } catch {
            throw Unusable(reason: error.description)
        }
        guard status.kind == .regular else { throw Unusable(reason: "it is not a plain file") }
    }

    var isUnchanged: Bool { (try? file.status())?.hasSameContent(as: status) == true }

    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws -> Int {
        do {
            return try file.read(into: buffer, at: offset)
        } catch {
            throw Unusable(reason: error.description)
        }
    }

    /// For a file that cannot seek.
    func readOn(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
        do { return try file.readSome(into: buffer) } catch { throw Unusable(reason: error.description) }
    }

    func isContent(of id: ItemID, in files: ItemFiles, unless cancellation: Cancellation) throws -> Bool {
        let buffer = PlaintextBuffer(count: min(max(status.size, 1), ItemFormat.chunkSize))
        defer { withExtendedLifetime(buffer) {} }
        return try files.hasContent(id, unless: cancellation) { offset in
            UnsafeRawBufferPointer(
                buffer.prefix(try read(into: buffer.prefix(min(status.size - offset, buffer.bytes.count)), at: offset)))
        }
    }

    /// Encrypts the whole file. Nothing stays staged if it changes meanwhile.
    func stage(
        _ listing: ItemMetadata, with writer: ItemWriter, marker: ContentMarker? = nil,
        progress: (Int) throws -> Void,
        written: (ItemWriter.Part) -> Void = { _ in }
    ) throws -> SetEntry {
        var offset = 0
        do {
            let entry = try writer.stage(
                listing,
                fill: { buffer in
                    let count = try read(into: buffer, at: offset)
                    marker?.add(.init(rebasing: buffer[..<count]))
                    offset += count
                    try progress(count)
                    return count
                }, written: written)
            if isUnchanged { return entry }
            writer.discard(entry.id)
        } catch StoreError.sourceChanged {}
        throw Unusable(reason: "it changed while it was being read")
    }

    func listing(named name: [UInt8], added: Int64, by adder: Side) -> ItemMetadata {
        ItemMetadata(of: status, named: name, added: added, by: adder)
    }
}

extension ItemMetadata {
    /// A file system in user space may state any number of nanoseconds.
    init(of status: FileStatus, named name: [UInt8], added: Int64, by adder: Side) {
        self.init(
            name: name, size: status.size, modifiedSeconds: status.modifiedSeconds,
            modifiedNanoseconds: min(status.modifiedNanoseconds, 999_999_999), added: added, adder: adder)
    }

    init(of member: ImportPlan.Member, named name: [UInt8], added: Int64, by adder: Side) {
        self.init(
            name: name, size: member.size, modifiedSeconds: member.modified, modifiedNanoseconds: 0, added: added,
            adder: adder)
    }

    init(ofStreamNamed name: [UInt8], added: Int64, by adder: Side, datedAs original: ItemMetadata? = nil) {
        self.init(
            name: name, size: 0, modifiedSeconds: original?.modifiedSeconds ?? added,
            modifiedNanoseconds: original?.modifiedNanoseconds ?? 0, added: added, adder: adder)
    }
}
