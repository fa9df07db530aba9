import PairSafeCrypto

/// Finds the features that both sides have and, if ML-KEM is among them, its secret.
package struct Negotiation: Sendable {
    /// What the two additions come to.
    struct Terms {
        let offer: Addition
        let answer: Addition
        /// Nil without ML-KEM.
        let secret: Secret?

        var shared: Set<Feature> { Set(offer.values.keys).intersection(answer.values.keys) }
    }

    /// The responder's addition, with the key that will open the initiator's.
    struct Offer {
        let addition: Addition
        fileprivate let key: DecapsulationKey?

        func settle(with answer: Addition) throws(ProtocolError) -> Terms {
            guard let key, let ciphertext = answer.values[.mlKEM] else {
                return Terms(offer: addition, answer: answer, secret: nil)
            }
            guard ciphertext.count == MLKEM.ciphertextSize, let secret = try? key.decapsulate(ciphertext) else {
                throw .malformed
            }
            return Terms(offer: addition, answer: answer, secret: secret)
        }
    }

    private let features: [Feature]
    private let seed: Secret

    package init(offering protection: Protection, seed: Secret = Secret(randomByteCount: DecapsulationKey.seedSize)) {
        self.init(features: Feature.allCases.filter { $0 != .mlKEM || protection == .hybrid }, seed: seed)
    }

    init(features: [Feature], seed: Secret) { (self.features, self.seed) = (features, seed) }

    func offer() throws(ProtocolError) -> Offer {
        guard features.contains(.mlKEM) else { return Offer(addition: addition(mlKEM: []), key: nil) }
        guard let key = try? DecapsulationKey(seed: seed) else { throw .weakKey }
        return Offer(addition: addition(mlKEM: key.publicKey.bytes), key: key)
    }

    func answer(_ offer: Addition) throws(ProtocolError) -> Terms {
        guard features.contains(.mlKEM), let key = offer.values[.mlKEM] else {
            return Terms(offer: offer, answer: addition(mlKEM: []), secret: nil)
        }
        guard let (ciphertext, secret) = try? ByteReader.parse(key[...], EncapsulationKey.init).encapsulate() else {
            throw .weakKey
        }
        return Terms(offer: offer, answer: addition(mlKEM: ciphertext), secret: secret)
    }

    private func addition(mlKEM value: [UInt8]) -> Addition {
        Addition(Dictionary(uniqueKeysWithValues: features.map { ($0, $0 == .mlKEM ? value : []) }))
    }
}
