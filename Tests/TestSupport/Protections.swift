import PairSafeCrypto

extension Protection {
    /// Those that can be tested with this libcrypto.
    package static let testable: [Protection] = [.classical, .extended, .hybrid].filter { $0 <= .available }
}
