import Glibc
import PairSafe
import PairSafeBase
import PairSafeSandbox
import PairSafeSystem

/// Goes through an archive's members once, in order, by way of a confined child. Nothing is unpacked to a disk.
/// Calls block.
package final class ArchiveCursor {
    package struct Entry: Equatable {
        /// From 0.
        package let number: Int
        /// A member of an inner archive is named as if that were unpacked where it lies.
        package let path: [UInt8]
        /// Nil where the archive says so only after the content.
        package let size: Int?
        package let modified: Int64
        /// Why it cannot be read, if so.
        package var fault: String?
    }

    package static let mostMembers: Int = 1_000_000
    /// An archive, and those directly inside it.
    package static let mostLevels: Int = 2
    /// Photos hardly shrink, and even text seldom shrinks to a tenth.
    package static let mostGrowth: Int = 50
    package static let freeBytes: Int = 64 << 20
    private static let longestPath: Int = 65_535

    /// The number that the next entry will have.
    package private(set) var position: Int = 0
    private let streams: (input: File, output: File)
    private let finish: () -> PairSafeError?
    private let isEntered: ([UInt8]) -> Bool
    /// Of the inner archives that are open.
    private var paths: [[UInt8]] = []
    private var room: Int
    private var current: (entry: Entry, sent: Int?, leftOfPiece: Int)?

    package convenience init(path: [UInt8], decoder: ConfinedDecoder, entering isEntered: @escaping ([UInt8]) -> Bool)
        throws
    {
        let (file, size): (File, Int)
        do throws(SystemError) {
            file = try Folder.current.openForReading(path, followingLink: true)
            size = try file.size()
        } catch {
            throw PairSafeError(.failed, "unreadable", error.description)
        }
        var input: File?
        let (child, output) = try decoder.start(.decoder(), [DecoderJob.archive.rawValue], others: [nil, file]) {
            input = $0
        }
        guard let input else { throw Self.damage }
        self.init(streams: (input, output), archiveSize: size, entering: isEntered) {
            child.stop()
            return decoder.awaitFailure(of: child, running: .decoder())
        }
    }

    /// `finish` ends the child, and says why it had failed.
    package init(
        streams: (input: File, output: File), archiveSize: Int, entering isEntered: @escaping ([UInt8]) -> Bool,
        finish: @escaping () -> PairSafeError?
    ) {
        (self.streams, self.isEntered, self.finish) = (streams, isEntered, finish)
        room = Self.freeBytes + min(archiveSize, 1 << 50) * Self.mostGrowth
    }

    deinit { _ = finish() }

    /// Nil at the end.
    package func next() throws -> Entry? {
        try leaveCurrent()
        while true {
            guard let numbers = readNumbers(4, from: streams.output.descriptor),
                let news = ArchiveWalk.News(rawValue: numbers[0]),
                (0...Self.longestPath).contains(numbers[3])
            else { throw failure() }
            var path = [UInt8](repeating: 0, count: numbers[3])
            guard path.withUnsafeMutableBytes({ fill($0, from: streams.output.descriptor) }) == path.count else {
                throw failure()
            }
            if news == .needsLibrary { throw DecodingFailure.needsLibarchive.explained }
            if news == .end || news == .damaged {
                guard let inner = paths.popLast() else { if news == .end { return nil } else { throw Self.damage } }
                if news == .damaged { return try count(inner, size: 0, time: 0, fault: Self.damage.message) }
                continue
            }
            path = (paths.last.map { $0[..<($0.lastIndex(of: 0x2f).map { $0 + 1 } ?? 0)] } ?? []) + path
            if path.count > Limits.pathBytes { throw PairSafeError(.failed, .limit, "the limit is 4,096 bytes a path") }
            let isArchive = news == .file && isEntered(path)
            var entry = try count(path, size: numbers[1] < 0 ? nil : numbers[1], time: numbers[2], fault: nil)
            if isArchive, paths.count + 1 < Self.mostLevels {
                paths.append(path)
                try give(.enter)
                continue
            }
            entry.fault =
                isArchive
                ? "the limit is one archive inside another"
                : news == .link
                    ? "it is a link"
                    : news == .protected ? "it needs a password" : path.isEmpty ? "its name cannot be read" : nil
            current = (entry, nil, 0)
            return entry
        }
    }

    /// More of the last entry's content, or 0 at its end.
    package func read(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
        guard let (entry, sent, leftOfPiece) = current else { return 0 }
        var left = leftOfPiece
        current = nil
        if sent == nil { try give(.send) }
        if left == 0 {
            guard let length = readNumbers(1, from: streams.output.descriptor)?[0], length <= ArchiveWalk.pieceSize
            else { throw failure() }
            if length < 0 || (length == 0 && entry.size.map { $0 != sent ?? 0 } == true) { throw Self.damage }
            if length == 0 { return 0 }
            if let size = entry.size, length > size - (sent ?? 0) { throw failure() }
            if entry.size == nil { try spend(length) }
            left = length
        }
        let count = min(left, buffer.count)
        guard fill(.init(rebasing: buffer[..<count]), from: streams.output.descriptor) == count else { throw failure() }
        current = (entry, (sent ?? 0) + count, left - count)
        return count
    }

    /// Reads the rest of the last entry, and returns how long that was.
    package func drain() throws -> Int {
        var total = 0
        _ = try ContentInMemory(capacity: ArchiveWalk.pieceSize) { buffer in
            while case let count = try read(into: buffer), count > 0 { total += count }
            return buffer.count
        }
        return total
    }

    private static let damage: PairSafeError = PairSafeError(
        .failed, .undecodable, "the archive is cut short or damaged")

    private func leaveCurrent() throws {
        // Passing a member of unknown size costs as much as reading it, and must count against the limit too.
        guard let (entry, sent, _) = current, sent == nil, entry.size != nil || entry.fault != nil else {
            if current != nil { _ = try drain() }
            return
        }
        current = nil
        try give(.pass)
    }

    private func count(_ path: [UInt8], size: Int?, time: Int, fault: String?) throws -> Entry {
        guard position < Self.mostMembers else {
            throw PairSafeError(.failed, .limit, "the limit is 1,000,000 files an archive")
        }
        // Paths stay in memory, so they count for more than content does.
        try spend(path.count * 8)
        try spend(size ?? 0)
        position += 1
        return Entry(number: position - 1, path: path, size: size, modified: Int64(time), fault: fault)
    }

    private func spend(_ bytes: Int) throws {
        guard bytes <= room else {
            throw PairSafeError(
                .failed, .limit, "it unpacks to more than the limit of \(Self.mostGrowth) times its size")
        }
        room -= bytes
    }

    private func give(_ order: ArchiveWalk.Order) throws {
        do { try writeNumbers([order.rawValue], to: BorrowedStream(streams.input.descriptor)) } catch {
            throw failure()
        }
    }

    private func failure() -> PairSafeError { finish().flatMap { $0.cause == .undecodable ? nil : $0 } ?? Self.damage }
}
