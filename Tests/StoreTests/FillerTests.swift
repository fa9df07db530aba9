import Foundation
import Synchronization
import TestSupport
import Testing

@testable import PairSafeSystem

/// On real file systems, one of which may refuse direct writes.
@Suite struct FillerTests {
    private func withFile(in parent: String, _ body: (File) throws -> Void) throws {
        let folder = "\(parent)/pairsafe-filler-\(UUID())"
        let disk = LocalDisk(path: Array(folder.utf8))
        try disk.makeFolder(".")
        defer { try? FileManager.default.removeItem(atPath: folder) }
        try body(#require(disk.open("file", .replace) as? File))
    }

    @Test(arguments: [NSTemporaryDirectory(), "/dev/shm"], 1...3)
    func aFileIsWholeWhereverItsWritingBrokeOff(parent: String, seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let pattern = random.bytes(100_003)
        let content = Array(repeatElement(pattern, count: 70).joined())
        // With the last seed the pace turns slow in the middle of the file.
        let clock = Atomic(0)
        let pace = FillingPace { .seconds(clock.add(1, ordering: .relaxed).newValue) }
        for bytes in [16 << 20, 16 << 20, seed << 22] { _ = pace.isFast(taking: bytes) }
        try withFile(in: parent) { file in
            #expect(file.filler(from: 0, size: content.count) is DirectFiller)
            var offset = 0
            while offset < content.count {
                var filler: (any FileFiller)? = DirectFiller(file, from: offset, pace: pace)
                let end = min(offset + random.number(1...(seed << 21)), content.count)
                while offset < end {
                    let piece = content[offset..<end].prefix(random.number(1...(random.flag() ? 5000 : 3 << 20)))
                    try piece.withUnsafeBytes { try filler?.append($0) }
                    offset += piece.count
                    #expect(try file.size() + (filler?.unwritten ?? 0) >= offset)
                }
                if random.flag() { try filler?.finish() } else { filler = nil }
                #expect(try file.size() == offset)
            }
            #expect(try file.read(content.count + 1, at: 0) == content)
        }
        #expect(pace.isFast(taking: 0) == (seed < 3))
    }

    @Test func aSlowLinkIsSoonNoticedAndABusyDiskIsNotTakenForOne() {
        let clock = Mutex(Duration.zero)
        let pace = FillingPace { clock.withLock { $0 } }
        func isFast(after megabytes: Int, atMegabytesASecond rate: Int) -> Bool {
            for _ in 0..<megabytes {
                clock.withLock { $0 += .seconds(1) / rate }
                _ = pace.isFast(taking: 1_000_000)
            }
            return pace.isFast(taking: 0)
        }
        #expect(isFast(after: 30, atMegabytesASecond: 119))
        #expect(!isFast(after: 30, atMegabytesASecond: 119))
        #expect(isFast(after: 40, atMegabytesASecond: 400))
        #expect(isFast(after: 300, atMegabytesASecond: 50))
        #expect(!isFast(after: 300, atMegabytesASecond: 50))
    }

    @Test func aWriteThatFailsInTheBackgroundIsReportedEveryTime() throws {
        let file = try Folder.current.openForReading(Array(#filePath.utf8), followingLink: true)
        let filler = DirectFiller(file, from: 0, pace: FillingPace { .zero })
        let bytes = [UInt8](repeating: 1, count: 1 << 20)
        try? bytes.withUnsafeBytes { try filler.append($0) }
        for _ in 0..<2 { #expect(throws: SystemError("write", code: EBADF)) { try filler.finish() } }
    }
}
