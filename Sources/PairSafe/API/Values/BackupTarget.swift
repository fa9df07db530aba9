/// Where one backup is about to go. A file appears, or takes the old one's place, only once it is whole.
public final class BackupTarget: @unchecked Sendable {
    /// What becomes of a backup that has the name already.
    package enum Earlier {
        case replace
        /// It keeps its name, and the new one takes another.
        case spare
        /// It takes another name.
        case moveAside
    }

    /// The other path that the new backup took, or that the earlier one did.
    package typealias Placing = (new: [UInt8]?, earlier: [UInt8]?)

    /// How many items of the backup that is there now have been removed from this machine since.
    public internal(set) var itemsRemovedSince: Int = 0
    /// Unless this is set before the backup is made, such an earlier backup is kept under another name.
    public var replacesRemovedItems: Bool = false

    let isKeysOnly: Bool
    /// Empty for a pipe.
    let path: [UInt8]
    /// These two run on the one thread that has the machine occupied.
    let write: (UnsafeRawBufferPointer, _ offset: Int) throws -> Void
    let finish: (Earlier) throws -> Placing

    package init(
        path: [UInt8], isKeysOnly: Bool, write: @escaping (UnsafeRawBufferPointer, _ offset: Int) throws -> Void,
        finish: @escaping (Earlier) throws -> Placing
    ) {
        self.path = path
        self.isKeysOnly = isKeysOnly
        self.write = write
        self.finish = finish
    }

}
