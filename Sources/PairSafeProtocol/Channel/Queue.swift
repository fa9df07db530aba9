/// First in, first out, in constant amortised time.
package struct Queue<Element> {
    private var front: [Element] = []
    private var back: [Element] = []

    package init() {}

    package var count: Int { front.count + back.count }
    package var isEmpty: Bool { front.isEmpty && back.isEmpty }
    package var first: Element? { front.last ?? back.first }

    package mutating func append(_ element: Element) { back.append(element) }

    /// Puts `element` ahead of all others.
    package mutating func prepend(_ element: Element) { front.append(element) }

    package mutating func popFirst() -> Element? {
        if front.isEmpty {
            front = back.reversed()
            back.removeAll(keepingCapacity: true)
        }
        return front.popLast()
    }
}

extension Queue: Sendable where Element: Sendable {}
