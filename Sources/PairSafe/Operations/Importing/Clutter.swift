/// The files and folders that systems and programs leave beside a person's own.
enum Clutter {
    private static let names: Set<[UInt8]> = Set(
        [
            ".ds_store", ".localized", "icon\r", ".appledouble", "__macosx", ".spotlight-v100", ".fseventsd",
            ".trashes", ".temporaryitems", ".documentrevisions-v100", ".volumeicon.icns", ".apdisk",
            "thumbs.db", "ehthumbs.db", "ehthumbs_vista.db", "desktop.ini", "$recycle.bin",
            "system volume information",
            ".directory", ".trash", "lost+found", "@eadir", ".nomedia", ".thumbnails",
        ].map { Array($0.utf8) })
    private static let beginnings: [[UInt8]] = [
        "._", ".trash-", ".trashed-", ".pending-", ".thumbdata", ".~lock.", "~$",
    ].map { Array($0.utf8) }

    /// `name` is the last part of a path. Its case does not matter, as on the disks that these come from.
    static func includes(_ name: ArraySlice<UInt8>) -> Bool {
        let lower = name.map { $0 >= 0x41 && $0 <= 0x5a ? $0 + 0x20 : $0 }
        return names.contains(lower) || beginnings.contains { lower.starts(with: $0) }
    }
}
