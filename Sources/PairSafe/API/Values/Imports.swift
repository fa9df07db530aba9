/// How `importFiles` treats the files that it is given.
public struct ImportOptions: Equatable, Sendable {
    /// The folder in the safe that new items go below; empty for the top.
    public var folder: [UInt8]
    /// An album for the new items, which need not exist yet.
    public var album: [UInt8]?
    /// True to bring in what was trashed or removed too, as new items.
    public var takesDiscarded: Bool

    /// By default new items go to the top and into no album, and what was trashed or removed stays out.
    public init(folder: [UInt8] = [], album: [UInt8]? = nil, takesDiscarded: Bool = false) {
        (self.folder, self.album, self.takesDiscarded) = (folder, album, takesDiscarded)
    }
}

/// What `importFiles` did.
public struct ImportReport: Equatable, Sendable {
    /// Files that are now durable on this machine, as new items.
    public internal(set) var imported: Int = 0
    /// Their bytes.
    public internal(set) var bytes: Int = 0
    /// Those of them that got a number, because other content had their name.
    public internal(set) var renamed: Int = 0
    /// Those of them that have the size of an item of a strict safe which was not read, and so may be copies.
    public internal(set) var uncompared: Int = 0
    /// Files whose content the safe holds already, under any name.
    public internal(set) var present: Int = 0
    /// Files that were left out because their content is in the trash.
    public internal(set) var trashed: Int = 0
    /// Files that were left out because their content was removed.
    public internal(set) var removed: Int = 0
    /// Files and folders that systems leave about, such as `.DS_Store`.
    public internal(set) var ignored: Int = 0
    /// The files of an export that only describe others, and how many of their descriptions found no file.
    package internal(set) var sidecars: Int = 0
    package internal(set) var unmatched: Int = 0
    /// Entries that could not be read. Notices say why.
    public internal(set) var skipped: Int = 0
}
