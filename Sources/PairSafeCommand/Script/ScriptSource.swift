import PairSafeMedia

/// A script's bytes, however they are cut. Without a byte-order mark they pass unchanged: paths need not be text.
struct ScriptSource {
    private static let longestMark: Int = 4

    /// Half a character stays in its line, so that a script cut short runs no shorter command.
    private(set) var rest: [UInt8] = []
    private var decoder: TextDecoder??

    mutating func decode(_ bytes: [UInt8]) -> [UInt8] {
        rest += bytes
        if decoder == nil, rest.count >= Self.longestMark || rest.contains(0x0a) {
            decoder = .some(TextDecoder(markedIn: rest))
        }
        guard let decoder else { return [] }
        guard let (text, left) = decoder.map({ rest.withUnsafeBytes($0.decode) }) else {
            return exchange(&rest, with: [])
        }
        rest = rest.suffix(left)
        return text.withBytes(Array.init)
    }
}
