import PairSafeSystem

/// Collects what a network's threads report, for a test to wait on.
final class Inbox<Element: Sendable>: Sendable {
    private let elements = Monitor<[Element]>([], on: SystemScheduler())

    var all: [Element] { elements.withLock { $0 } }

    func add(_ element: Element) { elements.update { $0.append(element) } }

    func clear() { elements.update { $0 = [] } }

    func first(within timeout: Duration = .seconds(20), where matches: (Element) -> Bool = { _ in true }) -> Element? {
        elements.wait(until: SystemScheduler().now + timeout) { $0.first(where: matches) }
    }
}
