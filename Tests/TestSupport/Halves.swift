import PairSafeCrypto

/// Both halves of one safe, which only a test ever holds.
package struct Halves: Sendable {
    package let safe: SafeID
    package let ana: Half
    package let ben: Half

    package init(safe: SafeID = .random(), ana: Half = .random(), ben: Half = .random()) {
        self.safe = safe
        self.ana = ana
        self.ben = ben
    }

    package static func fromVectors() throws -> Halves {
        let keys = try Vector.own("keys")
        return try Halves(safe: keys.id("safe_id"), ana: keys.key("ana_half"), ben: keys.key("ben_half"))
    }

    package var key: SafeKey { ana.joined(with: ben) }
    package var anasEpoch: Epoch { epoch(own: ana, partner: ben, earlier: []) }
    package var bensEpoch: Epoch { epoch(own: ben, partner: ana, earlier: []) }

    package func anasEpoch(number: Int) -> Epoch {
        epoch(own: ana, partner: ben, earlier: (0..<number).map { _ in .random() })
    }

    private func epoch(own: Half, partner: Half, earlier: [SafeKey]) -> Epoch {
        Epoch(own: own.publicKeys(of: safe), partner: partner.publicKeys(of: safe), key: key, earlier: earlier)
    }
}
