import PairSafeCrypto
import PairSafeSystem

/// The failed attempts since the owner last unlocked, and the wait that they have earned.
package struct AttemptHistory: Equatable, Sendable {
    package enum Loss: UInt8, Sendable { case none, unreported, shownToDecoy }

    package static let size: Int = 512
    private static let mostDates: Int = 32
    private static let freeStrikes: Int = 4
    private static let waitsInSeconds: [Int] = [30, 60, 5 * 60, 15 * 60, 60 * 60]

    package private(set) var strikes: UInt32 = 0
    private var shownToDecoy: UInt32 = 0
    package private(set) var loss: Loss
    private var boot: Identifier<Boot> = Identifier(high: 0, low: 0)
    private var milliseconds: Int = 0
    package private(set) var dates: [Int64] = []

    package init(loss: Loss = .none) { self.loss = loss }

    package init(parsing bytes: [UInt8]) throws(StoreError) {
        self = try StoredFile.attempts.parse(bytes) { reader in
            var record = AttemptHistory()
            record.strikes = try reader.integer()
            record.shownToDecoy = try reader.integer()
            record.loss = try reader.code()
            record.boot = try reader.identifier()
            record.milliseconds = try reader.size()
            record.dates = try reader.list(atMost: Self.mostDates) { try $0.integer() }
            _ = reader.rest()
            // Writing it again checks the padding and the digest.
            guard record.shownToDecoy <= record.strikes, record.bytes == bytes else { throw EncodingFault() }
            return record
        }
    }

    package var bytes: [UInt8] {
        let body = ByteWriter.build { writer in
            writer.bytes(StoredFile.attempts.prefix)
            writer.integer(strikes)
            writer.integer(shownToDecoy)
            writer.code(loss)
            writer.identifier(boot)
            writer.size(milliseconds)
            writer.list(dates) { $0.integer($1) }
            writer.pad(toMultipleOf: Self.size - Digest.size)
        }
        return body + Digest.of(body)
    }

    package func secondsToWait(at now: Boot) -> Int {
        guard strikes > Self.freeStrikes else { return 0 }
        let wait = Self.waitsInSeconds[min(Int(strikes) - Self.freeStrikes, Self.waitsInSeconds.count) - 1]
        // Of the time since a strike in another boot, only this boot's is certain.
        let isSameBoot = Self.identifier(of: now) == boot && now.milliseconds >= milliseconds
        let passed = now.milliseconds - (isSameBoot ? milliseconds : 0)
        return max(wait - passed / 1000, 0)
    }

    package func addingStrike(at now: Boot, on date: Int64) -> AttemptHistory {
        var record = self
        if strikes < .max { record.strikes += 1 }
        record.boot = Self.identifier(of: now)
        record.milliseconds = now.milliseconds
        record.dates = (dates + [date]).suffix(Self.mostDates)
        return record
    }

    /// What a decoy has not yet been told, so that it hears of each strike once, as an owner does.
    var newToDecoy: AttemptHistory {
        var record = AttemptHistory(loss: loss == .unreported ? loss : .none)
        record.strikes = strikes - shownToDecoy
        record.dates = dates.suffix(Int(record.strikes))
        return record
    }

    var afterShowingDecoy: AttemptHistory {
        var record = self
        record.shownToDecoy = strikes
        if loss == .unreported { record.loss = .shownToDecoy }
        return record
    }

    private static func identifier(of boot: Boot) -> Identifier<Boot> {
        Identifier(hex: boot.id) ?? Identifier(high: 0, low: 0)
    }
}
