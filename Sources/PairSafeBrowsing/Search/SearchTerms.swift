import CUTF8Proc
import PairSafeMedia

/// What a person looks for. An item matches if each term is somewhere in its name or its text.
package struct SearchTerms: Sendable {
    typealias Term = (folded: ContentInMemory, joined: ContentInMemory)

    private let terms: [Term]

    /// A word with spaces in it is a phrase. Nil if nothing is left to look for.
    package init?(_ words: [[UInt8]]) {
        terms = words.map { word in
            Array(word.split { $0 <= 0x20 }.joined(separator: [0x20])).withUnsafeBytes {
                (Folding.folded($0), Folding.folded($0, joining: true))
            }
        }.filter { $0.folded.size > 0 }
        if terms.isEmpty { return nil }
    }

    /// Nil unless it matches. The context is empty if the name alone does.
    package func context(inName name: [UInt8], text: ItemText?) -> String? {
        let name = name.withUnsafeBytes { Folding.folded($0) }
        var first: (offset: Int, isJoined: Bool)?
        for term in terms where name.offset(of: term.folded) == nil {
            guard let place = text?.place(of: term) else { return nil }
            first = first ?? place
        }
        return first.flatMap { text?.context(at: $0) } ?? ""
    }
}

extension ContentInMemory {
    func offset(of part: ContentInMemory) -> Int? {
        withBytes { whole in
            guard let start = whole.baseAddress, part.size > 0,
                let found = part.withBytes({ $0.baseAddress.flatMap { memmem(start, whole.count, $0, part.size) } })
            else { return nil }
            return UnsafeRawPointer(found) - start
        }
    }
}
