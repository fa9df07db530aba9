import PairSafeCrypto
import PairSafeSystem

/// What each running `add` set out to add, sealed like the log. A plan that an opening finds was never finished.
package struct AddingPlans {
    package struct File: Equatable, Sendable {
        package let name: [UInt8]
        package let size: Int

        package init(name: [UInt8], size: Int) {
            self.name = name
            self.size = size
        }

        package init(from reader: inout ByteReader) throws {
            self.init(name: try reader.field(atMost: Limits.pathBytes), size: try reader.size())
        }

        package func write(to writer: inout ByteWriter) {
            writer.field(name)
            writer.size(size)
        }
    }

    private static let namePrefix: String = "adding-"

    private let items: ItemStore

    package init(of items: ItemStore) { self.items = items }

    /// Returns the plan's name, once it is durable.
    package func begin(_ files: [File], key: LogKey) throws -> String {
        let name = Self.namePrefix + randomBytes(8).hex
        let prefix = StoredFile.adding.prefix
        let bytes = prefix + BlockFile.blocks(of: files, key: key, header: prefix) { $1.write(to: &$0) }
        try items.room.take(bytes.count)
        try items.disk.open(path(of: name), .replace).write(bytes, at: 0)
        try items.disk.flush([path(of: name), items.folder])
        return name
    }

    package func finish(_ name: String) throws { try items.disk.removeIfPresent(path(of: name)) }

    package func unfinished() throws -> [String] {
        try items.disk.names(in: items.folder).filter { $0.hasPrefix(Self.namePrefix) }.sorted()
    }

    /// `keys` are the log keys of every epoch.
    package func files(of name: String, keys: [LogKey]) throws -> [File] {
        var files: [File] = []
        _ = try BlockFile(file: items.disk.open(path(of: name), .read)).scanLines(
            keys: keys, header: StoredFile.adding.prefix
        ) {
            files.append(try File(from: &$0))
        }
        return files
    }

    private func path(of name: String) -> String { "\(items.folder)/\(name)" }
}

extension ItemStore {
    /// Throws, with the room that all of them need, unless these files fit.
    package func checkRoom(for files: [AddingPlans.File]) throws {
        let needed = files.reduce(0) { $0 + ItemFormat.storedSize(content: $1.size, sealedListSize: $1.name.count) }
        let spare = try spareBytes()
        guard needed == 0 || needed <= spare else { throw StoreError.noRoom(missing: needed - spare) }
    }
}
