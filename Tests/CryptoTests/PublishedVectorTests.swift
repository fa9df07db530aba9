import PairSafeCrypto
import TestSupport
import Testing

@Suite(.enabled(if: Vector.hasPublished, "the published vectors are not beside the package"))
struct PublishedVectorTests {
    private func cases(_ file: String, _ name: String = "cases") throws -> [Vector] {
        let cases = try Vector.published(file).list(name)
        try #require(!cases.isEmpty)
        return cases
    }

    @Test func hkdfMatchesRFC5869() throws {
        for vector in try cases("hkdf-sha256") {
            let output = try hkdf(
                vector.secret("ikm"), salt: vector["salt"], info: vector["info"], count: vector.number("length"))
            #expect(try output.exposed == vector["okm"])
        }
    }

    @Test func hmacMatchesRFC4231() throws {
        for vector in try cases("hmac-sha256") {
            let (code, expected) = try (hmac(key: vector.secret("key"), vector["message"]), vector["mac"])
            #expect(Array(code.prefix(max(expected.count, 16))) == expected)
        }
    }

    @Test func x25519MatchesRFC7748() throws {
        for vector in try cases("x25519") {
            let shared = try AgreementKey(vector.key("scalar")).agree(with: PublicKey(vector["u"]))
            #expect(try shared.exposed == vector["output"])
        }
        for vector in try cases("x25519", "iterated") {
            var (scalar, point) = try (vector["start"], vector["start"])
            for _ in 0..<(try vector.number("iterations")) {
                (scalar, point) = (try AgreementKey(Key(Secret(scalar))).agree(with: PublicKey(point)).exposed, scalar)
            }
            #expect(try scalar == vector["output"])
        }
        let vector = try Vector.published("x25519").part("agreement")
        let (alice, bob) = try (AgreementKey(vector.key("alice_private")), AgreementKey(vector.key("bob_private")))
        #expect(try alice.publicKey.bytes == vector["alice_public"])
        #expect(try bob.publicKey.bytes == vector["bob_public"])
        #expect(try alice.agree(with: bob.publicKey).exposed == vector["shared"])
    }

    @Test(arguments: [("aes-256-gcm", Cipher.Algorithm.aes256GCM), ("chacha20-poly1305", .chaCha20Poly1305)])
    func ciphersMatchTheirSpecifications(file: String, algorithm: Cipher.Algorithm) throws {
        for vector in try cases(file) {
            let cipher = Cipher(algorithm, key: try vector.key("key") as ContentKey)
            let (nonce, header, plaintext) = try (vector["nonce"], vector["aad"], vector["plaintext"])
            let sealed = try vector["ciphertext"] + vector["tag"]
            #expect(cipher.seal(plaintext, nonce: nonce, header: header) == sealed)
            #expect(try cipher.open(sealed[...], nonce: nonce, header: header) == plaintext)
        }
    }

    @Test func cpaceMatchesTheDraft() throws {
        let vector = try Vector.published("cpace-ristretto255-sha512")
        for (role, own, other) in [(Role.initiator, "a", "b"), (.responder, "b", "a")] {
            let side = try CPace(
                password: vector["prs"], channel: vector["ci"], session: vector["sid"],
                scalar: vector.secret("scalar_\(own)"))
            let key = try side.sessionKey(
                peerShare: vector["share_\(other)"], role: role, initiatorData: vector["ad_a"],
                responderData: vector["ad_b"])
            #expect(try side.share == vector["share_\(own)"])
            #expect(try key.exposed == vector["isk_ir"])
        }
    }
}
