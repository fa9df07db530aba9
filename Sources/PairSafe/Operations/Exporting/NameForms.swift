import PairSafeCrypto

/// What one part of an item's name may be called on a disk, from itself to a form that any file system takes.
/// A changed form has a digest of the whole part in it, so two parts never get the same one, and each always gets its own.
package enum NameForms {
    private static let dot: UInt8 = UInt8(ascii: ".")
    private static let longestEnding: Int = 16
    private static let devices: Set<String> = Set(
        ["CON", "PRN", "AUX", "NUL"] + (0...9).flatMap { ["COM\($0)", "LPT\($0)"] })

    /// `longest` is the file system's limit, in bytes.
    package static func of(_ part: [UInt8], longest: Int) -> [[UInt8]] {
        let mark = Array("~\(sha256(part).hex.prefix(8))".utf8)
        let (windows, ascii) = (forWindows(part, isASCII: false), forWindows(part, isASCII: true))
        let changed = (windows == ascii ? [windows] : [windows, ascii]).map { marked($0, with: mark) }
        return ([part] + changed).map { shortened($0, to: longest) }
    }

    /// True if every file system takes it, as far as its characters go.
    package static func isPlain(_ part: [UInt8]) -> Bool { forWindows(part, isASCII: true) == part }

    static func suitsWindows(_ part: [UInt8]) -> Bool { forWindows(part, isASCII: false) == part }

    /// FAT, exFAT and NTFS follow Windows's rules.
    private static func forWindows(_ part: [UInt8], isASCII: Bool) -> [UInt8] {
        var scalars = String(decoding: part, as: UTF8.self).unicodeScalars.map { scalar in
            let isForbidden = scalar < " " || #"\:*?"<>|\#u{7f}\#u{fffd}"#.unicodeScalars.contains(scalar)
            return isForbidden || (isASCII && !scalar.isASCII) ? "_" : scalar
        }
        if scalars.last == "." || scalars.last == " " { scalars[scalars.count - 1] = "_" }
        let name = String(String.UnicodeScalarView(scalars))
        let isDevice = devices.contains(name.prefix { $0 != "." && $0 != " " }.uppercased())
        return Array(((isDevice ? "_" : "") + name).utf8)
    }

    /// Before the ending, so that the file still opens in the right program.
    static func marked(_ part: [UInt8], with mark: [UInt8]) -> [UInt8] {
        let place = part.dropFirst().suffix(longestEnding).lastIndex(of: dot) ?? part.count
        return part[..<place] + mark + part[place...]
    }

    /// Keeps the start and the end, cut between characters, with a digest of the whole in the middle.
    private static func shortened(_ part: [UInt8], to longest: Int) -> [UInt8] {
        let room = longest - 55
        guard part.count > longest, room > 0 else { return part }
        func isInsideCharacter(_ byte: UInt8) -> Bool { byte & 0xc0 == 0x80 }
        let cut = part[...room].lastIndex { !isInsideCharacter($0) } ?? room
        return Array(part[..<cut]) + "~\(sha256(part).hex.prefix(8))~".utf8
            + part.suffix(32).drop(while: isInsideCharacter)
    }
}
