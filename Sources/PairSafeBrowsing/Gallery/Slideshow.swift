import PairSafe

/// Decides when the next picture is due. It never counts as activity, so a safe that is left to it still locks. It
/// loads nothing ahead, so in a strict safe only what has been on the screen is read.
package struct Slideshow {
    package static let lackOfPictures: String = "There are no pictures here for a slideshow."
    private static let times: [Int] = [1, 2, 4, 8, 15, 30]

    private var step: Int = 2
    /// Nil while the slide is loading, which takes none of its time.
    private var shownSince: Duration?

    package init() {}

    /// How long each slide stays.
    package var seconds: Int { Self.times[step] }

    /// The first picture from `index` on. It goes by names, so that a note is neither read nor put on the screen.
    package static func slide(in items: [Item], from index: Int) -> Int? {
        items.dropFirst(index).firstIndex { ItemType(ofName: $0.name) == .picture }
    }

    /// Zero once the next slide is due.
    package func timeLeft(at now: Duration) -> Duration? { shownSince.map { max(.zero, $0 + .seconds(seconds) - now) } }

    package mutating func noteShown(at now: Duration) { shownSince = shownSince ?? now }
    package mutating func noteNewSlide() { shownSince = nil }
    package mutating func changeTime(by steps: Int) { step = max(0, min(step + steps, Self.times.count - 1)) }
}
