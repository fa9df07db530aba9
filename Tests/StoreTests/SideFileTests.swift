import PairSafeCrypto
import TestSupport
import Testing

@testable import PairSafeStore

/// The files that lie beside a safe's items and log.
@Suite struct SideFileTests {
    @Test(arguments: 0..<10) func aPlanReadsBackWhateverItNames(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let (machine, key) = (try TestMachine(), LogKey.random())
        let plans = AddingPlans(of: try machine.store.items(of: machine.safe.id))
        let files = (0..<Int.random(in: 0...100, using: &random)).map { _ in
            AddingPlans.File(
                name: (0..<Int.random(in: 0...Limits.pathBytes, using: &random)).map { _ in
                    .random(in: 0...255, using: &random)
                },
                size: .random(in: 0...Limits.itemBytes, using: &random))
        }
        let name = try plans.begin(files, key: key)
        #expect(try plans.unfinished() == [name] && plans.files(of: name, keys: [.random(), key]) == files)
        #expect(try plans.files(of: name, keys: [.random()]).isEmpty)
        try plans.finish(name)
        #expect(try plans.unfinished().isEmpty)
    }

    @Test(arguments: 0..<10) func anyChangeToAMarkedLogShows(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let machine = try TestMachine()
        let (items, path) = (try machine.store.items(of: machine.safe.id), machine.safePath + "/log")
        for _ in 0..<Int.random(in: 1...5, using: &random) {
            var marks = try LogMarks(of: items)
            try items.appendToLog([LogLine(date: 1, .opened, by: nil)], key: .random(), durably: false)
            try marks.cover()
        }
        let whole = try machine.home.read(path)
        try machine.home.write(whole + [1, 2, 3], to: path)
        #expect(try LogMarks(of: items).isLogWhole())
        var flipped = whole
        flipped[.random(in: whole.indices, using: &random)] ^= 1 << UInt8.random(in: 0...7, using: &random)
        for bytes in [flipped, Array(whole.prefix(.random(in: whole.indices, using: &random)))] {
            try machine.home.write(bytes, to: path)
            #expect(try !LogMarks(of: items).isLogWhole())
        }
    }

    @Test(arguments: StoredFile.allCases) func eachKindReadsEveryVersionUpToItsOwn(_ kind: StoredFile) throws {
        for version in 1...kind.version { #expect(try kind.version(of: kind.prefix(version: version)) == version) }
        #expect(throws: StoreError.damaged(kind)) { try kind.version(of: kind.prefix(version: 0)) }
        #expect(throws: StoreError.newerVersion(kind)) { try kind.version(of: kind.prefix(version: kind.version + 1)) }
    }
}
