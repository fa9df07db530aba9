/// What a handshake withstands, from the least to the most.
package enum Protection: UInt8, Comparable, Sendable {
    /// Release 1's.
    case classical
    /// Also a copy of our own home that poses as the partner.
    case extended
    /// Also a recording and a quantum computer.
    case hybrid

    /// The most that this machine's libcrypto allows.
    package static var available: Protection { MLKEM.isAvailable ? .hybrid : .extended }

    package static func < (left: Protection, right: Protection) -> Bool { left.rawValue < right.rawValue }
}
