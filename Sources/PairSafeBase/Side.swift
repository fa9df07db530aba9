/// Which of a safe's two people: the role that their machine had when the safe was created. It never changes.
package enum Side: UInt8, Sendable {
    case initiator = 1
    case responder = 2

    package var other: Side { self == .initiator ? .responder : .initiator }
}
