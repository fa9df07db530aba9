import PairSafeCrypto
import PairSafeStore

extension Target {
    static func intruderWatch() -> Target {
        let file = IntruderWatch(key: AgreementKey().publicKey, threshold: 3, input: "/dev/video0").bytes
        return Target(name: "intruder-watch", seeds: [Sealing.raw + file, Sealing.sealed + file.dropLast(16)]) {
            input in
            let stored = Sealing.apply(to: input) { $0 + sha256($0).prefix(16) }
            var watch = try IntruderWatch(parsing: stored)
            check(watch.bytes == stored, "a watch has one encoding")
            watch.countWrongSecret(strikes: .max)
            check(try IntruderWatch(parsing: watch.bytes) == watch, "a wrong secret can be counted")
        }
    }

    /// Anyone can seal to the stored key, so a sealed input is any plaintext at all.
    static func intruderPhoto() throws -> Target {
        let (key, ownKey, prefix) = (AgreementKey(), Key<IntruderPhoto>.random(), StoredFile.intruder.prefix)
        let head = prefix + (try key.publicKey.box(ownKey.secret))
        return Target(name: "intruder-photo", seeds: [Sealing.sealed + [UInt8](repeating: 1, count: 20)]) { input in
            let file = Sealing.apply(to: input) { head + ownKey.seal($0, header: prefix) }
            let size = try IntruderPhoto(parsing: file, key: key).withPicture(\.count)
            check(size == file.count - head.count - 36, "all but the date is the picture")
        }
    }
}
