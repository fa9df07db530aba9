/// A shell pattern for one component of a path: `*`, `?` and `[...]`, unless quoted.
package struct Pattern: Sendable {
    private enum Element: Equatable {
        case character(UInt32)
        case any, run
        case set([ClosedRange<UInt32>], isNegated: Bool)
    }

    package let word: Word
    private var elements: [Element] = []

    package init(_ word: Word) {
        self.word = word
        // Without this bound, each bracket that is never closed would be followed to the end.
        let lastBracket = word.bytes.indices.last { word.has("]", at: $0) } ?? 0
        var index = 0
        while index < word.bytes.count {
            if word.has("*", at: index) || word.has("?", at: index) {
                elements.append(word.has("*", at: index) ? .run : .any)
                index += 1
            } else if word.has("[", at: index), index < lastBracket,
                let (set, end) = Self.set(in: word, from: index + 1)
            {
                elements.append(set)
                index = end
            } else {
                elements.append(.character(Self.character(in: word.bytes[...], at: &index)))
            }
        }
    }

    package var isLiteral: Bool { elements.allSatisfy { if case .character = $0 { true } else { false } } }

    /// True for `**`, which stands for any number of folders.
    package var isAnyDepth: Bool { elements == [.run, .run] }

    /// Only the latest `*` is ever retried, so the time is at most the product of the two lengths.
    package func matches(_ name: ArraySlice<UInt8>) -> Bool {
        var (next, index) = (0, name.startIndex)
        var retry: (next: Int, index: Int)?
        while index < name.endIndex {
            if next < elements.count, case .run = elements[next] {
                next += 1
                retry = (next, index)
            } else if next < elements.count, accepts(elements[next], Self.character(in: name, at: &index)) {
                next += 1
            } else if let earlier = retry {
                (next, index) = earlier
                _ = Self.character(in: name, at: &index)
                retry = (next, index)
            } else {
                return false
            }
        }
        return elements[next...].allSatisfy { $0 == .run }
    }

    private func accepts(_ element: Element, _ character: UInt32) -> Bool {
        switch element {
        case .character(let wanted): wanted == character
        case .any, .run: true
        case .set(let ranges, let isNegated): ranges.contains { $0.contains(character) } != isNegated
        }
    }

    /// Nil if the bracket is never closed, which makes it an ordinary character.
    private static func set(in word: Word, from start: Int) -> (set: Element, end: Int)? {
        let isNegated = word.has("!", at: start) || word.has("^", at: start)
        let first = isNegated ? start + 1 : start
        var (index, ranges) = (first, [ClosedRange<UInt32>]())
        while index < word.bytes.count {
            if word.has("]", at: index), index > first { return (.set(ranges, isNegated: isNegated), index + 1) }
            let low = character(in: word.bytes[...], at: &index)
            var high = low
            if word.has("-", at: index), index + 1 < word.bytes.count, !word.has("]", at: index + 1) {
                index += 1
                high = character(in: word.bytes[...], at: &index)
            }
            if low <= high { ranges.append(low...high) }
        }
        return nil
    }

    /// Takes one UTF-8 character, or one stray byte, packed so that numbers sort as the characters do.
    private static func character(in bytes: ArraySlice<UInt8>, at index: inout Int) -> UInt32 {
        let lead = bytes[index]
        index += 1
        guard (0xc2...0xf4).contains(lead) else { return UInt32(lead) }
        let length = (~lead).leadingZeroBitCount - 1
        let tail = bytes[index...].prefix(length)
        guard tail.count == length, tail.allSatisfy({ $0 & 0xc0 == 0x80 }) else { return UInt32(lead) }
        index += length
        return tail.reduce(UInt32(lead)) { $0 << 8 | UInt32($1) }
    }
}
