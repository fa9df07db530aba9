import PairSafeCrypto
import TestSupport
import Testing

struct PrimitiveTests {
    @Test(arguments: [Cipher.Algorithm.aes256GCM, .chaCha20Poly1305])
    func aFailedOpeningLeavesNoPlaintext(algorithm: Cipher.Algorithm) throws {
        let (cipher, nonce) = (Cipher(algorithm, key: ContentKey.random()), randomBytes(Cipher.nonceSize))
        let plaintext = [UInt8](repeating: 0x61, count: 40)
        let sealed = cipher.seal(plaintext, nonce: nonce)
        let output = PlaintextBuffer(count: plaintext.count)
        for index in sealed.indices {
            #expect(throws: CryptoError.notAuthentic) {
                try sealed.flipped(at: index).withUnsafeBytes { try cipher.open($0, nonce: nonce, into: output.bytes) }
            }
            #expect(Set(output.bytes) == [0])
        }
        #expect(try cipher.open(sealed[...], nonce: nonce) == plaintext)
    }

    @Test func anEnvelopeOpensOnlyWholeAndUnderItsHeader() throws {
        let key = MetadataKey.random()
        let envelope = key.seal([1, 2, 3], header: [9])
        #expect(try key.open(envelope[...], header: [9]) == [1, 2, 3])
        #expect(key.seal([1, 2, 3], header: [9]) != envelope)
        #expect(throws: CryptoError.notAuthentic) { try key.open(envelope[...], header: [8]) }
        for index in envelope.indices {
            #expect(throws: CryptoError.notAuthentic) { try key.open(envelope[..<index], header: [9]) }
            #expect(throws: CryptoError.notAuthentic) { try key.open(envelope.flipped(at: index)[...], header: [9]) }
        }
    }

    @Test func aBoxOpensOnlyForItsKey() throws {
        let key = AgreementKey()
        let box = try key.publicKey.box(Secret([1, 2, 3]))
        #expect(try key.unbox(box).exposed == [1, 2, 3])
        #expect(throws: CryptoError.notAuthentic) { try AgreementKey().unbox(box) }
        for count in box.indices {
            #expect(throws: CryptoError.notAuthentic) { try key.unbox(Array(box[..<count])) }
        }
    }

    @Test func keysThatForceAKnownResultAreRefused() throws {
        let (key, zero) = (AgreementKey(), [UInt8](repeating: 0, count: 32))
        #expect(throws: CryptoError.weakPublicKey) { try key.agree(with: PublicKey(zero)) }
        #expect(throws: CryptoError.weakPublicKey) { try key.agree(with: PublicKey(zero.flipped(at: 0))) }
        #expect(throws: CryptoError.weakPublicKey) { try PartnerLink(own: key, partner: key.publicKey) }
        let exchange = try CPace(password: [1], channel: [2], session: [3])
        for share in [zero, [UInt8](repeating: 0xff, count: 32), []] {
            #expect(throws: CryptoError.weakPublicKey) { try exchange.sessionKey(peerShare: share, role: .initiator) }
        }
    }

    @Test func aSecretCannotBePrinted() {
        let half = Half(Secret([UInt8](repeating: 0xab, count: 32)))
        var dumped = ""
        dump(half, to: &dumped)
        for text in [dumped, "\(half)", String(reflecting: half)] { #expect(text.contains("(secret)")) }
        #expect(Mirror(reflecting: half.secret).children.isEmpty)
    }

    @Test func aNewSecretNeverShowsAnOldOnesBytes() {
        for count in [32, 64, 65] {
            _ = Secret([UInt8](repeating: 0xab, count: count))
            #expect(Set(Secret(count: count) { _ in }.exposed) == [0])
        }
    }
}
