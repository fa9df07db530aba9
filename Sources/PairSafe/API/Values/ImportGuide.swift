/// Knows what photo services export. The library reads neither archives nor sidecars, since that takes confinement.
package protocol ImportGuide: Sendable {
    /// Blocks.
    func plan(for files: [ImportPlan.Found]) throws -> ImportPlan
    /// Makes what is running, and every later read, fail. Never blocks.
    func cancel()
}

/// What to bring in of the files that an import has found.
package struct ImportPlan {
    package struct Found {
        package let path: [UInt8]
        /// What it would be called in the safe.
        package let name: [UInt8]
        package let size: Int
    }

    /// A file inside an archive.
    package struct Member {
        /// Returns 0 at the end.
        package typealias Reader = (UnsafeMutableRawBufferPointer) throws -> Int

        /// Its place among the archive's members, since two can have one path.
        package let number: Int
        package let path: [UInt8]
        package let size: Int
        package let modified: Int64
        package let open: () throws -> Reader

        package init(number: Int, path: [UInt8], size: Int, modified: Int64, open: @escaping () throws -> Reader) {
            (self.number, self.path, self.size, self.modified, self.open) = (number, path, size, modified, open)
        }
    }

    /// What an export says about a file.
    package struct Notes: Equatable {
        package var date: DateTaken?
        package var albums: [[UInt8]] = []
        /// It lay in the service's trash.
        package var isDiscarded: Bool = false

        package init() {}
    }

    package struct Entry {
        /// The index of the file that was found. With a member, that is its archive.
        package let found: Int
        package let member: Member?
        package let name: [UInt8]
        package var notes: Notes = Notes()

        package init(found: Int, member: Member?, name: [UInt8]) {
            (self.found, self.member, self.name) = (found, member, name)
        }
    }

    package var entries: [Entry] = []
    /// Files that describe others, and become no items.
    package var sidecars: Int = 0
    /// How many of their descriptions are of files that are not here.
    package var unmatched: Int = 0
    package var skipped: [(path: [UInt8], reason: String)] = []

    package init() {}
}
