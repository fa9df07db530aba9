import PairSafeCrypto

/// Where items go below an export's folder. A safe can hold names that a file system cannot, and each must still
/// have a way out.
struct ExportPaths {
    private static let longestPart: Int = 255

    private var folders: Set<ArraySlice<UInt8>> = []

    init(_ items: [Item]) {
        for name in items.map(\.name) {
            var rest = name[...]
            while let slash = rest.lastIndex(of: ItemName.separator), folders.insert(name[..<slash]).inserted {
                rest = name[..<slash]
            }
        }
    }

    /// A file whose name is also a folder's gets the start of its ID added.
    func parts(of item: Item) -> [[UInt8]] {
        let name = folders.contains(item.name[...]) ? item.name + "~\(item.id.prefix(8))".utf8 : item.name
        return name.split(separator: ItemName.separator).map { Self.shortened(Array($0)) }
    }

    /// Keeps the start and the end, cut between characters, with a digest of the whole in the middle.
    private static func shortened(_ part: [UInt8]) -> [UInt8] {
        guard part.count > longestPart else { return part }
        func isInsideCharacter(_ byte: UInt8) -> Bool { byte & 0xc0 == 0x80 }
        let cut = part[...200].lastIndex { !isInsideCharacter($0) } ?? 200
        return Array(part[..<cut]) + "~\(sha256(part).hex.prefix(8))~".utf8
            + part.suffix(32).drop(while: isInsideCharacter)
    }
}
