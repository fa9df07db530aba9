/// Why something in the home could not be read or written. System errors pass through as they are.
package enum StoreError: Error, Equatable {
    case notSetUp
    case alreadySetUp
    /// Another command holds the home.
    case busy(holder: String)
    case readOnly
    case wrongPassphrase
    case guarded(GuardFault)
    case damaged(StoredFile)
    case newerVersion(StoredFile)
    /// Writing would eat into the margin that is kept free.
    case noRoom(missing: Int)
    case limit(Limit)
    /// The file being added did not have the size that it first stated.
    case sourceChanged

    package enum Limit: Sendable { case safes, partners, items, itemBytes, rekeys }
}
