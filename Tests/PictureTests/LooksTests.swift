import TestSupport
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeMedia

@Suite struct LooksTests {
    private func looks(seed: Int, fullSize: Extent = Extent(640, 480)) -> Looks? {
        var random = SeededRandom(seed: seed)
        let bitmap = random.bytes(48 * 36 * 3).withUnsafeBytes { bytes in
            Bitmap(Extent(48, 36)) {
                UnsafeMutableRawBufferPointer(start: $0, count: bytes.count).copyMemory(from: bytes)
            }
        }
        return Looks(of: Picture(bitmap: bitmap, fullSize: fullSize))
    }

    @Test(arguments: 1...5) func aRecordReadsBack(seed: Int) throws {
        let made = try #require(looks(seed: seed))
        let read = try #require(Looks(record: ContentInMemory(taking: made.payload)))
        #expect(made.payload.count == 1_160 && made.payload.starts(with: [0, 0, 2, 128, 0, 0, 1, 224]))
        #expect(read.hash == made.hash && read.distance(to: made) == 0)
        #expect(looks(seed: seed + 1)?.distance(to: made) == nil)
        #expect(looks(seed: seed, fullSize: Extent(480, 640))?.distance(to: made) == nil)
    }

    @Test func aMalformedRecordIsRefused() throws {
        let good = try #require(looks(seed: 1)).payload
        let sides: [[UInt8]] = [[0, 0, 0, 0], [255, 255, 255, 255]]
        for bad in [[], Array(good.prefix(8)), Array(good.dropLast()), good + [0]] + sides.map({ $0 + good[4...] }) {
            #expect(Looks(record: ContentInMemory(taking: bad)) == nil)
        }
    }

    @Test func theIndexFindsWhatComparingAllPairsWould() {
        var (random, index) = (SeededRandom(seed: 1), HashIndex())
        let centre = random.next()
        let hashes = (0..<300).map { number in
            (0..<64).shuffled(using: &random).prefix(number % 15).reduce(centre) { $0 ^ (1 << UInt64($1)) }
        }
        for hash in hashes { index.append(hash) }
        for hash in hashes.prefix(30) {
            let near = hashes.indices.filter { (hashes[$0] ^ hash).nonzeroBitCount <= HashIndex.mostDifferingBits }
            #expect(index.numbers(near: hash) == Set(near))
        }
    }
}
