import PairSafe
import PairSafeSystem

/// One word of a command, with its quotes taken off but remembered.
package struct Word: Equatable, Sendable {
    package private(set) var bytes: [UInt8] = []
    /// For each byte: true if it stands only for itself.
    package private(set) var isQuoted: [Bool] = []
    /// Where it starts in its line.
    package var start: Int = 0

    package var text: String { readable(bytes) }

    package var looksLikeOption: Bool { bytes.count > 1 && has("-", at: 0) }

    /// True if the byte at `index` is that character, unquoted.
    package func has(_ character: Unicode.Scalar, at index: Int) -> Bool {
        index < bytes.count && bytes[index] == UInt8(ascii: character) && !isQuoted[index]
    }

    package mutating func append(_ more: some Collection<UInt8>, quoted: Bool) {
        bytes += more
        isQuoted += repeatElement(quoted, count: more.count)
    }

    /// The parts between slashes, without the empty ones.
    package var components: [Word] {
        bytes.split(separator: .slash).map { Word(bytes: Array($0), isQuoted: Array(isQuoted[$0.indices])) }
    }

    /// The word without a final slash, if that is one name and no path.
    package var bareName: [UInt8]? {
        let name = bytes.last == .slash ? Array(bytes.dropLast()) : bytes
        return name.isEmpty || name == [.dot] || name.contains(.slash) ? nil : name
    }

    /// How many bytes a leading `~` or `~user` takes, and the folder that it stands for.
    package var tilde: (length: Int, folder: [UInt8])? {
        let name = bytes.prefix { $0 != .slash }
        guard has("~", at: 0), !isQuoted[name.indices].contains(true) else { return nil }
        return ThisProcess.homeFolder(of: name.count == 1 ? nil : Array(name.dropFirst())).map { (name.count, $0) }
    }

    package var expandingTilde: Word {
        guard let (length, folder) = tilde else { return self }
        return Word(
            bytes: folder + bytes[length...], isQuoted: folder.map { _ in true } + isQuoted[length...], start: start)
    }
}

extension Word {
    package init(startingAt start: Int) { self.init(start: start) }

    package init(unquoted bytes: [UInt8]) {
        self.init()
        append(bytes, quoted: false)
    }
}

extension UInt8 {
    package static let slash: UInt8 = UInt8(ascii: "/")
    package static let dot: UInt8 = UInt8(ascii: ".")
}
