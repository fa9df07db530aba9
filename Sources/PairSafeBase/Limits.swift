/// Bounds that the wire and the disk share.
package enum Limits {
    /// For more, a habit of saying yes must not be enough.
    package static let removalsByOneYes: Int = 20
    package static let itemBytes: Int = 1 << 40
    package static let items: Int = 1_000_000
    /// Items, records and removals together.
    package static let ledgerEntries: Int = 4_000_000
    package static let pathBytes: Int = 4096
    package static let folderLevels: Int = 256
    package static let noteBytes: Int = 64 << 10
    package static let waitingDrops: Int = 256
    package static let safes: Int = 1000
    package static let tombstones: Int = 4000
    package static let partners: Int = 16
    package static let linksPerPartner: Int = 3
    package static let epochsPerSafe: Int = 4
    package static let rekeys: Int = 1000
    package static let nameBytes: Int = 100
    /// A name as it is stored, with room for a number that tells two alike apart.
    package static let storedNameBytes: Int = 120
    package static let diskMargin: Int = 64 << 20
}
