import PairSafeCrypto
import TestSupport
import Testing

@testable import PairSafeStore

@Suite struct ImportsFileTests {
    private func mark(_ content: [UInt8], withDigest: Bool) -> ContentMark {
        let marker = ContentMarker(withDigest: withDigest)
        for piece in content.pieces(of: 2) { piece.withUnsafeBytes(marker.add) }
        return marker.finish()
    }

    private func facts(_ count: Int, using random: inout SeededRandom) -> [ImportFact] {
        (0..<count).map { _ in
            let (high, low): (UInt64, UInt64) = (random.next(), random.next())
            let (id, stamp) = (ItemID(high: high, low: low), FileStamp(high: low, low: high))
            let content = mark(id.bytes, withDigest: .random(using: &random))
            return [.item(id, content), .file(stamp, content), .removed(id, stamp)][Int(high % 3)]
        }
    }

    private func read(_ file: ImportsFile, keys: [LogKey]) throws -> (facts: [ImportFact], isWhole: Bool) {
        var facts: [ImportFact] = []
        let isWhole = try file.read(keys: keys) { facts.append($0) }
        return (facts, isWhole)
    }

    @Test func theDigestIsBLAKE2b() {
        #expect(
            mark(Array("abc".utf8), withDigest: true).digest?.hex
                == "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319")
    }

    @Test(arguments: 0..<5) func itTakesBothTheSafesKeyAndTheMachines(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let (halves, key) = (Halves(), LogKey.random())
        let (machine, other) = (try TestMachine(halves: halves), try TestMachine(halves: halves))
        let (file, othersFile) = (ImportsFile(of: try machine.items()), ImportsFile(of: try other.items()))
        let written = facts(.random(in: 1...600, using: &random), using: &random)
        try file.append(written, key: key, byImport: false)
        #expect(try read(file, keys: [.random(), key]) == (written, true))
        #expect(try read(file, keys: [.random()]).facts.isEmpty)
        #expect(try !file.hasImported())

        try other.home.write(machine.home.read(machine.safePath + "/imports"), to: other.safePath + "/imports")
        #expect(try read(othersFile, keys: [key]).facts.isEmpty)
        for _ in 0..<2 {
            var arriving = try ArrivingImports(into: other.items())
            try file.forEachParcel { try arriving.take($0) }
        }
        #expect(try read(othersFile, keys: [key]) == (written, true))
    }

    @Test(arguments: 0..<10) func damageCostsOneBlockAndIsToldOnce(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let (machine, key) = (try TestMachine(), LogKey.random())
        let (file, path) = (ImportsFile(of: try machine.items()), machine.safePath + "/imports")
        let written = facts(5, using: &random)
        for fact in written { try file.append([fact], key: key, byImport: true) }
        var bytes = try machine.home.read(path)
        bytes[seed == 0 ? 9 : .random(in: bytes.indices, using: &random)] ^=
            1 << UInt8.random(in: 0...7, using: &random)
        try machine.home.write(bytes, to: path)
        let (left, isWhole) = try read(file, keys: [key])
        #expect(!isWhole && left.count >= 4 && left.allSatisfy(written.contains))
        #expect(try read(file, keys: [key]) == (left, true))
        #expect(try machine.store.hasImported(into: machine.safe.id))
    }

    @Test func aNewerFileIsLeftAlone() throws {
        let machine = try TestMachine()
        let (path, newer) = (machine.safePath + "/imports", StoredFile.imports.prefix(version: 2) + [1, 2, 3])
        try machine.home.write(newer, to: path)
        #expect(throws: StoreError.newerVersion(.imports)) { try read(ImportsFile(of: machine.items()), keys: []) }
        #expect(try machine.home.read(path) == newer)
    }
}
