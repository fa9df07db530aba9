extension [UInt8] {
    /// Lower-case hexadecimal.
    package var hex: String {
        String(unsafeUninitializedCapacity: count * 2) { output in
            func digit(_ value: UInt8) -> UInt8 { value + (value < 10 ? 0x30 : 0x57) }
            for (index, byte) in enumerated() {
                output[index * 2] = digit(byte >> 4)
                output[index * 2 + 1] = digit(byte & 0x0f)
            }
            return count * 2
        }
    }

    /// Takes lower-case hexadecimal only, so that each value has one spelling.
    package init?(hex: String) {
        guard hex.utf8.count.isMultiple(of: 2) else { return nil }
        self.init(repeating: 0, count: hex.utf8.count / 2)
        var isValid = true
        for (index, digit) in hex.utf8.enumerated() {
            self[index / 2] = self[index / 2] << 4 | digit.hexValue(isValid: &isValid)
        }
        guard isValid else { return nil }
    }
}

extension UInt8 {
    /// Without a branch, which random digits would send the wrong way every other time.
    func hexValue(isValid: inout Bool) -> UInt8 {
        let isDigit: UInt16 = ((UInt16(self &- 0x30) &- 10) | (UInt16(self &- 0x61) &- 6)) >> 15
        if isDigit == 0 { isValid = false }
        return (self & 0x0f) &+ 9 &* (self >> 6)
    }
}
