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
        for (index, digit) in hex.utf8.enumerated() {
            guard (0x30...0x39).contains(digit) || (0x61...0x66).contains(digit) else { return nil }
            self[index / 2] = self[index / 2] << 4 | (digit - (digit <= 0x39 ? 0x30 : 0x57))
        }
    }
}
