import PairSafeWordlist
import Testing

@Test func everyByteHasItsOwnWord() {
    #expect(Wordlist.words.count == 256)
    #expect(Set(Wordlist.words).count == 256)
}

/// Two versions with different lists would show different words for one honest handshake.
@Test func theWordsAndTheirOrderNeverChange() {
    let text = Wordlist.words.joined(separator: " ")
    let fnv1a = text.utf8.reduce(UInt64(0xcbf2_9ce4_8422_2325)) { ($0 ^ UInt64($1)) &* 0x100_0000_01b3 }
    #expect(fnv1a == 0xf151_1707_c32d_efa0)
}
