import PairSafeCrypto

/// Joins the import memory that a move or a backup brings to this machine's. Running that again adds nothing.
package struct ArrivingImports {
    private let file: ImportsFile
    private var known: Set<[UInt8]> = []
    private var hasGrown: Bool = false

    package init(into items: ItemStore) throws {
        file = ImportsFile(of: items)
        var tags: Set<[UInt8]> = []
        try file.forEachParcel { tags.insert($0.suffix(Cipher.tagSize)) }
        known = tags
    }

    /// The caller has checked it with `ImportsFile.isParcel`.
    package mutating func take(_ parcel: [UInt8]) throws {
        guard known.insert(parcel.suffix(Cipher.tagSize)).inserted else { return }
        try file.append(parcels: [parcel])
        hasGrown = true
    }

    package func finish() throws { if hasGrown { try file.flush() } }
}
