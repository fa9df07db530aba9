import PairSafeCrypto

/// One root's wish for a photo, and its count of wrong secrets. Whoever gives a wrong secret has no key, so this is
/// stored in the clear.
package struct IntruderWatch: Equatable, Sendable {
    /// What the root's next unlock is told.
    package enum News: UInt8, Sendable { case none, cameraFailed, photo }

    package static let thresholds: ClosedRange<Int> = 1...99
    package static let longestInput: Int = 1024
    static let largestFile: Int = 2048

    package let key: PublicKey
    package let threshold: Int
    package let input: String
    /// The wrong secrets since this root was last unlocked.
    package private(set) var tries: Int = 0
    /// Those have had their photo.
    private var hasPhoto: Bool = false
    package private(set) var news: News = .none

    package init(key: PublicKey, threshold: Int, input: String) {
        self.key = key
        self.threshold = threshold
        self.input = input
    }

    package init(parsing bytes: [UInt8]) throws(StoreError) {
        self = try StoredFile.intruder.parse(bytes) { reader in
            let (key, threshold) = (try PublicKey(from: &reader), Int(try reader.integer(UInt8.self)))
            let field = try reader.field(atMost: Self.longestInput)
            guard Self.thresholds.contains(threshold), !field.contains(0),
                let input = String(validating: field, as: UTF8.self)
            else { throw EncodingFault() }
            var watch = IntruderWatch(key: key, threshold: threshold, input: input)
            watch.tries = Int(try reader.integer(UInt8.self))
            (watch.hasPhoto, watch.news) = (try reader.flag(), try reader.code())
            guard try reader.bytes(Digest.size) == Digest.of(bytes.dropLast(Digest.size)) else { throw EncodingFault() }
            return watch
        }
    }

    package var bytes: [UInt8] {
        let body = ByteWriter.build { writer in
            writer.bytes(StoredFile.intruder.prefix + key.bytes)
            writer.integer(UInt8(clamping: threshold))
            writer.text(input)
            writer.integer(UInt8(clamping: tries))
            writer.flag(hasPhoto)
            writer.code(news)
        }
        return body + Digest.of(body)
    }

    package var isDue: Bool { tries >= threshold && !hasPhoto }

    /// `strikes` is the lockout's count. It keeps a root that is seldom unlocked from adding up the other's typing errors.
    package mutating func countWrongSecret(strikes: Int) {
        tries = min(tries + 1, strikes, Int(UInt8.max))
        if tries < threshold { hasPhoto = false }
    }

    /// A photo may come just after an unlock, and must then not use up the next intruder's.
    package mutating func notePhoto() { (hasPhoto, news) = (tries >= threshold, .photo) }

    package mutating func noteCameraFailed() { if news == .none { news = .cameraFailed } }

    package mutating func noteUnlock() { (tries, hasPhoto, news) = (0, false, .none) }
}
