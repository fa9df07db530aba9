import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

struct IntruderFormatTests {
    @Test(arguments: 0..<30) func aWatchSurvivesARoundTripAndWantsOnePhotoBetweenUnlocks(_ seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let threshold = Int.random(in: 1...6, using: &random)
        var watch = IntruderWatch(
            key: AgreementKey().publicKey, threshold: threshold, input: String(repeating: "é", count: 17 * seed))
        var (wrong, photos) = (0, 0)
        for _ in 0..<60 {
            if Int.random(in: 0..<6, using: &random) == 0 {
                #expect(watch.news == (photos == 0 ? .none : .photo))
                watch.noteUnlock()
                (wrong, photos) = (0, 0)
            } else {
                wrong += 1
                watch.countWrongSecret(strikes: wrong)
            }
            if watch.isDue {
                watch.notePhoto()
                photos += 1
            }
            #expect(photos == (wrong >= threshold ? 1 : 0))
            #expect(try IntruderWatch(parsing: watch.bytes) == watch)
        }
        let damaged = watch.bytes.flipped(at: Int.random(in: watch.bytes.indices, using: &random))
        #expect(throws: StoreError.self) { try IntruderWatch(parsing: damaged) }
    }

    @Test func typingErrorsThatAnotherRootsUnlockForgaveDoNotAddUp() {
        var watch = IntruderWatch(key: AgreementKey().publicKey, threshold: 2, input: "")
        for _ in 0..<5 { watch.countWrongSecret(strikes: 1) }
        #expect(!watch.isDue)
        watch.countWrongSecret(strikes: 2)
        #expect(watch.isDue)
    }

    @Test(arguments: 0..<20) func aPhotoOpensOnlyWholeAndUnderItsRoot(_ seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let (root, picture) = (
            RootSecret.random(), (0..<seed * 31).map { _ in UInt8.random(in: 0...255, using: &random) }
        )
        let file = try picture.withUnsafeBytes { IntruderPhoto($0, date: Int64(seed) - 3) }
            .file(sealedTo: root.intruderKey.publicKey)
        let opened = try IntruderPhoto(parsing: file, key: root.intruderKey)
        #expect(opened.date == Int64(seed) - 3)
        #expect(opened.withPicture { Array($0) } == picture)
        let place = Int.random(in: file.indices, using: &random)
        for damaged in [file.flipped(at: place), Array(file.prefix(place))] {
            #expect(throws: StoreError.self) { try IntruderPhoto(parsing: damaged, key: root.intruderKey) }
        }
        for other in [root.shareKey, RootSecret.random().intruderKey] {
            #expect(throws: StoreError.self) { try IntruderPhoto(parsing: file, key: other) }
        }
    }
}
