import PairSafeCrypto

@testable import PairSafeStore

extension Target {
    static func importFact() -> Target {
        let (item, stamp): (ItemID, FileStamp) = (ItemID(high: 1, low: 2), FileStamp(high: 3, low: 4))
        let facts: [ImportFact] = [
            .item(item, ContentMarker(withDigest: false).finish()),
            .file(stamp, ContentMarker(withDigest: true).finish()), .removed(item, stamp),
        ]
        return Target(name: "import-fact", seeds: facts.map { ByteWriter.build($0.write) }) { input in
            let parsed = try ByteReader.parse(input[...], ImportFact.init(from:))
            check(ByteWriter.build(parsed.write) == input, "a fact has one encoding")
        }
    }
}
