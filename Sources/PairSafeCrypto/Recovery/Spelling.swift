/// A recovery code or a share of one, as people copy it: a head, 32 symbols and a checksum, in Crockford's base 32.
package enum Spelling {
    static let codeLength: Int = payloadLength + checksumLength
    private static let payloadLength: Int = 32
    private static let checksumLength: Int = 4
    private static let alphabet: [UInt8] = Array("0123456789ABCDEFGHJKMNPQRSTVWXYZ".utf8)

    package static func text(ofCode code: Secret) -> String { text(head: [], payload: code, label: .recoveryCode) }

    static func text(head: [UInt8], payload: Secret, label: Label) -> String {
        let symbols = Secret(count: head.count + payloadLength) { output in
            output.update(from: head, count: head.count)
            payload.withPointer { regroup($0, bits: 8, into: output + head.count, bits: 5) }
        }
        var values = symbols.withBytes { Array($0) } + checksum(of: symbols, label: label)
        defer { values.wipe() }
        return stride(from: 0, to: values.count, by: 4).map { text(of: values[$0..<($0 + 4)]) }.joined(separator: "-")
    }

    static func text(of values: some Sequence<UInt8>) -> String {
        String(decoding: values.map { alphabet[Int($0)] }, as: UTF8.self)
    }

    /// Nil unless `symbols` end in their checksum.
    static func payload(of symbols: Secret, label: Label) -> Secret? {
        let body = symbols.slice(0..<(symbols.count - checksumLength))
        let (isSpelled, stated) = symbols.withBytes { ($0.allSatisfy { $0 < 32 }, Array($0.suffix(checksumLength))) }
        guard isSpelled, areEqual(stated, checksum(of: body, label: label)) else { return nil }
        return Secret(count: RecoveryKey.codeSize) { output in
            body.withPointer { regroup($0 + (body.count - payloadLength), bits: 5, into: output, bits: 8) }
        }
    }

    /// Nil for what is no letter or digit. `U` is in no code, and gets a value that no checksum accepts.
    static func value(of character: UInt8) -> UInt8? {
        let upper = (0x61...0x7a).contains(character) ? character - 0x20 : character
        switch upper {
        case UInt8(ascii: "O"): return 0
        case UInt8(ascii: "I"), UInt8(ascii: "L"): return 1
        case UInt8(ascii: "U"): return 32
        default: return upper < 0x30 || upper > 0x5a ? nil : alphabet.firstIndex(of: upper).map { UInt8($0) }
        }
    }

    private static func checksum(of symbols: Secret, label: Label) -> [UInt8] {
        hmac(key: symbols, label.bytes).prefix(checksumLength).map { $0 % 32 }
    }

    /// Copies the bits of one code into zeroed memory, the highest first.
    private static func regroup(
        _ input: UnsafePointer<UInt8>, bits from: Int, into output: UnsafeMutablePointer<UInt8>, bits to: Int
    ) {
        for bit in 0..<(RecoveryKey.codeSize * 8) {
            let value = (input[bit / from] >> (from - 1 - bit % from)) & 1
            output[bit / to] |= value << (to - 1 - bit % to)
        }
    }
}
