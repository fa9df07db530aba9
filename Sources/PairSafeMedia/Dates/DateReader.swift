import PairSafe
import PairSafeBase

/// Learns when pictures were taken: from their records, or else from a confined child, whose answers become records.
package struct DateReader {
    /// The start of a file, which is all that a JPEG needs to show.
    private struct Start: Content {
        let whole: any Content
        let size: Int

        func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws -> Int {
            try whole.read(into: .init(rebasing: buffer.prefix(max(size - offset, 0))), at: offset)
        }
    }

    static let argument: String = "taken"
    /// One byte, 0 or a `DecodingFailure`, and then the digits or zeros.
    static let answerSize: Int = 1 + DateTaken.digitCount

    private static let filesPerChild: Int = 32
    private static let startOfJPEG: Int = 256 << 10

    /// By item ID.
    package private(set) var dates: [String: DateTaken] = [:]
    /// Why some pictures could not be looked at, if any could not.
    package private(set) var failure: PairSafeError?
    private let safe: OpenSafe
    private let decoder: ConfinedDecoder = ConfinedDecoder()
    private var waiting: [(item: Item, content: any Content)] = []

    /// Blocks. In a strict safe this is a read of each item.
    package init(of items: [Item], in safe: OpenSafe, during reading: BulkRead) throws {
        self.safe = safe
        reading.whenCancelled(decoder.cancel)
        try reading.read(items) { item in
            do { try take(item) } catch let error as PairSafeError where [.damaged, .failed].contains(error.kind) {
                if error.cause != .removed { failure = error }
            }
            // In a strict safe, a file that takes the child over must not get to see another.
            if safe.readsAreSeen || waiting.count == Self.filesPerChild { try finishWaiting() }
        }
        try finishWaiting()
    }

    /// What the confined child says of one file.
    static func answer(for file: UnsafeRawBufferPointer) -> [UInt8] {
        let none = [UInt8](repeating: 0, count: DateTaken.digitCount)
        do { return [0] + (try Decoders.dateTaken(file)?.digits ?? none) } catch {
            return [UInt8(error.rawValue)] + none
        }
    }

    private mutating func take(_ item: Item) throws {
        if let payload = try safe.derived(.taken, of: item) {
            dates[item.id] = DateTaken(digits: payload)
            return
        }
        let content = try safe.reader(of: item, isForThumbnail: true)
        let size =
            switch try content.kind() {
            case .picture(.jpeg): min(content.size, Self.startOfJPEG)
            case .picture where content.size <= ConfinedDecoder.largestFile: content.size
            case .picture, .pdf, .video, .sound, .text, .unknown: 0
            }
        waiting.append((item, Start(whole: content, size: size)))
    }

    private mutating func finishWaiting() throws {
        let files = waiting
        waiting = []
        var records: [(kind: DerivedKind, payload: [UInt8], item: Item)] = []
        for (file, answer) in zip(files, try answers(for: files.map(\.content))) {
            guard let answer else { continue }
            // A failure may lie with this machine, so it is never stored as "no date".
            if let code = answer.first, code != 0 {
                failure = (DecodingFailure(rawValue: UInt32(code)) ?? .malformed).explained
                continue
            }
            let date = DateTaken(digits: answer.dropFirst())
            dates[file.item.id] = date
            records.append((.taken, date?.digits ?? [], file.item))
        }
        // Dates that cannot be kept, on a full disk for one, are simply learned again.
        try? safe.storeDerived(records)
    }

    /// One file can bring the child down, and must not cost the others their dates. Nil for one that cannot be read.
    private mutating func answers(for files: [any Content]) throws -> [[UInt8]?] {
        guard !files.isEmpty else { return [] }
        do {
            let limit = files.count * Self.answerSize
            let output = try decoder.run(.decoder(), [Self.argument], on: files, withLengths: true, limit: limit)
            guard output.size == limit else { throw PairSafeError.undecodable }
            return output.withBytes { Array($0) }.pieces(of: Self.answerSize)
        } catch let error as PairSafeError where [.damaged, .failed].contains(error.kind) {
            if files.count > 1 { return try files.flatMap { try answers(for: [$0]) } }
            failure = error
            return [nil]
        }
    }
}
