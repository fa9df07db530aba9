import PairSafe

package protocol Selectable {
    var id: String { get }
    var name: [UInt8] { get }
}

extension Item: Selectable {}

/// Things in any order, and the one that is chosen. The choice stays with its thing as others come and go.
package struct Selection<Element: Selectable> {
    package private(set) var elements: [Element]
    package private(set) var index: Int = 0

    package init(_ elements: [Element]) { self.elements = elements }

    package var chosen: Element? { elements.isEmpty ? nil : elements[index] }
    package var position: String { "\(index + 1)/\(elements.count)" }

    package mutating func move(to index: Int) { self.index = max(0, min(index, elements.count - 1)) }

    /// Returns false if it is not here.
    @discardableResult
    package mutating func choose(id: String) -> Bool { choose { $0.id == id } }

    /// If the chosen one is gone, the choice passes to its namesake, as an edited note is, or to the next that is left.
    package mutating func follow(_ newElements: [Element]) {
        let (old, later) = (chosen, elements.dropFirst(index + 1))
        elements = newElements
        guard let old, !choose(id: old.id), !choose(where: { $0.name == old.name }) else { return }
        let places = Dictionary(elements.enumerated().lazy.map { ($1.id, $0) }) { first, _ in first }
        move(to: later.lazy.compactMap { places[$0.id] }.first ?? elements.count)
    }

    private mutating func choose(where isWanted: (Element) -> Bool) -> Bool {
        guard let found = elements.firstIndex(where: isWanted) else { return false }
        index = found
        return true
    }
}
