import CGFShare
import CSodium

/// One card's share of a recovery code. The splitting is libgfshare's.
package struct Share: Sendable {
    package static let mostCards: Int = 7
    static let headLength: Int = 8
    static let length: Int = headLength + Spelling.codeLength
    /// The symbol `C`.
    private static let marker: UInt8 = 12

    /// libgfshare draws its coefficients from this, and also wipes its buffers with it.
    private static let isLibraryReady: Bool = {
        gfshare_use_randomness { bytes, count in if let bytes { randombytes_buf(bytes, Int(count)) } }
        return isSodiumReady
    }()

    private let head: [UInt8]
    private let value: Secret

    package var number: Int { Int(head[1]) }
    package var needed: Int { Int(head[2]) }
    package var total: Int { Int(head[3]) }
    package var set: String { Spelling.text(of: head[4...]) }
    package var text: String { Spelling.text(head: head, payload: value, label: .card) }

    package func isOfSameSet(as other: Share) -> Bool { head[2...] == other.head[2...] }

    package static func isPossible(needed: Int, of total: Int) -> Bool {
        needed >= 2 && needed <= total && total <= mostCards
    }

    /// The card's number, if the symbols start as a card does.
    static func number(startingAt index: Int, of symbols: UnsafeRawBufferPointer) -> Int? {
        guard index + 4 <= symbols.count, symbols[index] == marker else { return nil }
        let (number, needed, total) = (Int(symbols[index + 1]), Int(symbols[index + 2]), Int(symbols[index + 3]))
        return isPossible(needed: needed, of: total) && (1...total).contains(number) ? number : nil
    }

    /// `symbols` have the length of a card, and start as one does.
    static func parse(_ symbols: Secret) -> Share? {
        Spelling.payload(of: symbols, label: .card).map { value in
            Share(head: symbols.withBytes { Array($0.prefix(headLength)) }, value: value)
        }
    }

    package static func split(_ code: Secret, needed: Int, of total: Int) -> [Share] {
        precondition(isLibraryReady && isPossible(needed: needed, of: total) && code.count == RecoveryKey.codeSize)
        var numbers = Array(1...UInt8(total))
        guard let context = gfshare_ctx_init_enc(&numbers, UInt32(total), UInt8(needed), UInt32(code.count)) else {
            fatalError("out of memory")
        }
        defer { gfshare_ctx_free(context) }
        code.withPointer { gfshare_ctx_enc_setsecret(context, UnsafeMutablePointer(mutating: $0)) }
        let set = randomBytes(4).map { $0 % 32 }
        return numbers.map { number in
            Share(
                head: [marker, number, UInt8(needed), UInt8(total)] + set,
                value: Secret(count: code.count) { gfshare_ctx_enc_getshare(context, number - 1, $0) })
        }
    }

    /// Takes enough shares of one set, each with a number of its own.
    package static func join(_ shares: [Share]) -> Secret {
        precondition(isLibraryReady)
        var numbers = shares.map { UInt8($0.number) }
        guard let context = gfshare_ctx_init_dec(&numbers, UInt32(shares.count), UInt32(RecoveryKey.codeSize)) else {
            fatalError("out of memory")
        }
        defer { gfshare_ctx_free(context) }
        for (index, share) in shares.enumerated() {
            share.value.withPointer {
                gfshare_ctx_dec_giveshare(context, UInt8(index), UnsafeMutablePointer(mutating: $0))
            }
        }
        return Secret(count: RecoveryKey.codeSize) { gfshare_ctx_dec_extract(context, $0) }
    }
}
