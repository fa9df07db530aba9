import PairSafeCrypto

/// The PIN and the duress PIN under one salt, so that one slow hash judges both.
package struct PINHashes: Equatable, Sendable {
    enum Match { case pin, duress }

    private let cost: PassphraseCost
    private let salt: [UInt8]
    private var pinHash: [UInt8] = randomBytes(WrappingKey.size)
    /// Random while there is no duress PIN.
    private var duressHash: [UInt8] = randomBytes(WrappingKey.size)

    /// Matches nothing yet.
    package init(cost: PassphraseCost) {
        self.cost = cost
        salt = randomBytes(PassphraseCost.saltSize)
    }

    package init(from reader: inout ByteReader) throws {
        cost = try PassphraseCost(from: &reader)
        salt = try reader.bytes(PassphraseCost.saltSize)
        pinHash = try reader.bytes(WrappingKey.size)
        duressHash = try reader.bytes(WrappingKey.size)
    }

    package func write(to writer: inout ByteWriter) {
        cost.write(to: &writer)
        writer.bytes(salt + pinHash + duressHash)
    }

    func match(_ pin: Secret, on hardware: any Hardware) throws -> Match? {
        let hash = try hash(pin, on: hardware)
        let (isPIN, isDuress) = (areEqual(hash, pinHash), areEqual(hash, duressHash))
        return isPIN ? .pin : isDuress ? .duress : nil
    }

    mutating func set(_ which: Match, to pin: Secret, on hardware: any Hardware) throws {
        let hash = try hash(pin, on: hardware)
        guard !areEqual(hash, which == .pin ? duressHash : pinHash) else { throw StoreError.guarded(.pinTaken) }
        if which == .pin { pinHash = hash } else { duressHash = hash }
    }

    mutating func clearDuress() { duressHash = randomBytes(WrappingKey.size) }

    /// After a wipe, the PIN that caused it is the one that opens.
    mutating func promoteDuress() {
        pinHash = duressHash
        clearDuress()
    }

    private func hash(_ pin: Secret, on hardware: any Hardware) throws -> [UInt8] {
        try hardware.stretch(pin, salt: salt, cost: cost).secret.withBytes { Array($0) }
    }
}

extension PassphraseCost {
    init(from reader: inout ByteReader) throws {
        self.init(kibibytes: try reader.integer(), passes: try reader.integer())
        guard isPlausible else { throw EncodingFault() }
    }

    func write(to writer: inout ByteWriter) {
        writer.integer(kibibytes)
        writer.integer(passes)
    }
}
