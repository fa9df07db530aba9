import PairSafeBase

/// Item names are bytes with `/` between folders.
enum ItemName {
    static let separator: UInt8 = 0x2f

    /// Makes a name that the partner chose safe to join to a folder: relative, without `.`, `..` or NUL.
    static func tamed(_ name: [UInt8]) -> [UInt8] {
        // Nearly every name is tame already, and this runs for each item at every opening.
        var before = separator
        let startsWell = name.allSatisfy { byte in
            defer { before = byte }
            return byte != 0 && (before != separator || (byte != separator && byte != 0x2e))
        }
        if startsWell && before != separator { return name }
        let underscore: UInt8 = 0x5f
        let parts = name.split(separator: separator).map { part -> [UInt8] in
            isDots(part) ? [underscore] + part : part.map { $0 == 0 ? underscore : $0 }
        }
        return parts.isEmpty ? [underscore] : Array(parts.joined(separator: [separator]))
    }

    static func isWithinLimits(_ name: [UInt8]) -> Bool {
        name.count <= Limits.folderLevels
            || (name.count <= Limits.pathBytes && name.count(where: { $0 == separator }) <= Limits.folderLevels)
    }

    static func check(_ name: [UInt8]) throws {
        guard isWithinLimits(name) else {
            throw PairSafeError(.failed, .limit, "The limits are 4,096 bytes a path and 256 folder levels.")
        }
        guard tamed(name) == name else {
            throw PairSafeError(
                .usage, "bad-name", "An item's name is a relative path with no empty, \".\" or \"..\" part.")
        }
    }

    static func isDots(_ part: ArraySlice<UInt8>) -> Bool { part == [0x2e] || part == [0x2e, 0x2e] }

    static func numbered(_ name: [UInt8], _ number: Int) -> [UInt8] { name + " (\(number))".utf8 }

    /// The name without a final ` (N)`, if it has one.
    static func unnumbered(_ name: ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
        guard name.last == 0x29, let open = name.dropLast().lastIndex(where: { !(0x30...0x39).contains($0) }),
            open < name.endIndex - 2, name[...open].suffix(2) == [0x20, 0x28]
        else { return nil }
        return name[..<(open - 1)]
    }

    /// What a name has in common with all its numbered forms.
    static func stem(_ name: [UInt8]) -> [UInt8] {
        guard name.last == 0x29 else { return name }
        var stem = name[...]
        while let shorter = unnumbered(stem) { stem = shorter }
        return stem.count == name.count ? name : Array(stem)
    }
}
