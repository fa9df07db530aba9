/// The nearby rule of an open safe. One turns it on, and it takes both to turn it off.
package struct NearbyRule: Sendable {
    /// The time from one turning on to the next. A yes counts only in the term in which it was asked for.
    package struct Term: Equatable, Sendable {
        fileprivate var count: Int = 0
    }

    package private(set) var isOn: Bool
    package private(set) var term: Term = Term()
    private var hasGrantedEnd: Bool = false

    package init(isOn: Bool) { self.isOn = isOn }

    package mutating func turnOn() {
        (isOn, hasGrantedEnd) = (true, false)
        term.count += 1
    }

    package mutating func turnOff(agreedIn agreed: Term) {
        if agreed == term { (isOn, hasGrantedEnd) = (false, false) }
    }

    /// Returns whether our person's yes counts.
    mutating func grantEnd(askedIn asked: Term?) -> Bool {
        hasGrantedEnd = asked == term
        return hasGrantedEnd
    }

    /// Takes the partner's word. Returns whether that changed the rule.
    mutating func receive(isOn wanted: Bool) -> Bool {
        let before = isOn
        if wanted { turnOn() } else if hasGrantedEnd { turnOff(agreedIn: term) }
        return isOn != before
    }
}
