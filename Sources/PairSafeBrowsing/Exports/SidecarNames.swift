/// Finds the sidecar of a picture or video among the paths of other files. Google cuts long names short, numbers
/// namesakes after the ending, and gives an edited copy or a Live Photo's clip no sidecar of its own.
package struct SidecarNames<Value> {
    private struct Key: Hashable {
        let folder: ArraySlice<UInt8>
        let text: String
        var number: Substring = ""
    }

    private static var suffix: String { ".supplemental-metadata" }
    /// Google cuts a sidecar's name here, before ".json".
    private static var longestName: Int { 46 }

    private static var longestFileName: Int { 255 }

    private var byName: [Key: Value] = [:]
    private var byStem: [Key: Value] = [:]

    package init() {}

    /// `path` ends in ".json" or ".xmp".
    package mutating func add(_ value: Value, at path: [UInt8]) {
        let (folder, name) = Self.split(path)
        let (text, number) = Self.unnumbered(Self.stem(of: name[...]))
        byName[Key(folder: folder, text: String(text), number: number)] = value
        var described = text
        if let dot = text.lastIndex(of: "."), Self.suffix.hasPrefix(text[dot...]) { described = text[..<dot] }
        byStem[Key(folder: folder, text: String(Self.stem(of: described)), number: number)] = value
    }

    package func value(for path: [UInt8]) -> Value? { match(for: path)?.value }

    /// A sidecar is borrowed if it was written for another file of that name.
    func match(for path: [UInt8]) -> (value: Value, isBorrowed: Bool)? {
        guard !byName.isEmpty, ItemTree.baseName(of: path).count <= Self.longestFileName else { return nil }
        let (folder, name) = Self.split(path)
        let whole = Self.stem(of: name[...])
        let (stem, number) = Self.unnumbered(whole)
        let ending = name.dropFirst(whole.count)
        let forms: [(String, Substring)] = [(name, ""), (String(stem) + String(ending), number)]
        for (text, number) in forms {
            let longest = text + Self.suffix
            for length in (min(text.count, Self.longestName)...longest.count).reversed() {
                if let value = byName[Key(folder: folder, text: String(longest.prefix(length)), number: number)] {
                    return (value, false)
                }
            }
        }
        // "-edited" is in the language of the account.
        let edit = stem.lastIndex(of: "-").flatMap {
            stem[$0...].dropFirst().allSatisfy(\.isLetter) ? stem[..<$0] : nil
        }
        for text in [stem, edit].compactMap({ $0 }).map(String.init) {
            let key = Key(folder: folder, text: text, number: number)
            if let value = byName[key] ?? byStem[key] { return (value, true) }
        }
        return nil
    }

    private static func split(_ path: [UInt8]) -> (folder: ArraySlice<UInt8>, name: String) {
        let name = ItemTree.baseName(of: path)
        return (path[..<name.startIndex], String(decoding: name, as: UTF8.self).lowercased())
    }

    private static func stem(of name: Substring) -> Substring { name.lastIndex(of: ".").map { name[..<$0] } ?? name }

    /// "a(2)" is "a" and "2".
    private static func unnumbered(_ text: Substring) -> (text: Substring, number: Substring) {
        guard text.last == ")", let open = text.lastIndex(of: "("),
            case let number = text[open...].dropFirst().dropLast(),
            !number.isEmpty, number.allSatisfy(\.isNumber)
        else { return (text, "") }
        return (text[..<open], number)
    }
}
