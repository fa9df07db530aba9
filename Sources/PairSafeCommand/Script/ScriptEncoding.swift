/// Turns a script that starts with a UTF-16 byte-order mark into UTF-8, however it is cut. Others pass unchanged.
struct ScriptEncoding {
    private enum Form { case undecided, bytes, littleEndian, bigEndian }

    private var form: Form = .undecided
    private var held: [UInt8] = []

    mutating func decode(_ bytes: [UInt8]) -> [UInt8] {
        held += bytes
        if form == .undecided {
            // Any other first byte decides at once, so that a lone line feed is not kept waiting.
            if held.isEmpty || held == [0xff] || held == [0xfe] { return [] }
            form =
                held.starts(with: [0xff, 0xfe]) ? .littleEndian : held.starts(with: [0xfe, 0xff]) ? .bigEndian : .bytes
        }
        if form == .bytes { return finish() }
        var units: [UInt16] = stride(from: 0, to: held.count - 1, by: 2).map { offset in
            let (first, second) = (UInt16(held[offset]), UInt16(held[offset + 1]))
            return form == .bigEndian ? first << 8 | second : second << 8 | first
        }
        if let last = units.last, UTF16.isLeadSurrogate(last) { units.removeLast() }
        held.removeFirst(2 * units.count)
        return Array(String(decoding: units, as: UTF16.self).utf8)
    }

    /// What is still held. Half a character stays in its line, so that a script cut short runs no shorter command.
    mutating func finish() -> [UInt8] {
        defer { held = [] }
        return held
    }
}
