import PairSafe
import PairSafeBase
import PairSafeSystem

/// Learns what pictures and videos say about themselves: from their records, or else from confined children, whose
/// answers become records. In a strict safe each is a read. Calls block.
package final class FactsReader {
    private static let startOfJPEG: Int = 256 << 10
    /// A failure or 0, whether there is a place, and then the digits if there is a date.
    private static let longestAnswer: Int = 2 + DateTaken.digitCount
    /// Of this machine's ExifTool, once that is known.
    private static let ownReader: Monitor<UInt32?> = Monitor(nil, on: SystemScheduler())

    private let safe: OpenSafe
    private let decoder: ConfinedDecoder
    private let quick: LastingDecoder
    private var thorough: ExifTool?
    private let records: (taken: RecordBatch, facts: RecordBatch)

    package init(of safe: OpenSafe, decoder: ConfinedDecoder) {
        (self.safe, self.decoder, quick) = (safe, decoder, LastingDecoder(decoder, job: .exif))
        records = (RecordBatch(of: .taken, in: safe), RecordBatch(of: .facts, in: safe))
    }

    deinit { for batch in [records.taken, records.facts] { batch.flush() } }

    /// Only from its records. An empty `taken` record is from a program that looked in too few places.
    package func recorded(of item: Item) -> MediaFacts? {
        if let date = safe.record(.taken, of: item)?.withBytes({ DateTaken(digits: $0) }) {
            var facts = MediaFacts()
            facts.stated = (date, .exif)
            return facts
        }
        guard let facts = try? safe.record(.facts, of: item)?.withBytes({ try MediaFacts(payload: Array($0)) }) else {
            return nil
        }
        return facts.stated.map { $0.source != .edited } == true || facts.reader >= ownReader() ? facts : nil
    }

    /// Nil unless it is a picture or a video. A failure may lie with this machine, so it is never stored.
    package func facts(of item: Item) throws -> MediaFacts? {
        if let facts = recorded(of: item) { return facts }
        let content = try safe.reader(of: item, isForThumbnail: true)
        guard try content.kind().isPictureOrVideo else { return nil }
        let (facts, failure) = try read(content)
        if let failure { throw failure }
        if let (date, source) = facts.stated, source == .exif, facts.milliseconds == 0 {
            records.taken.add(date.digits, for: item)
        } else {
            records.facts.add(facts.payload, for: item)
        }
        return facts
    }

    /// From the content itself. With a failure, the facts are those that were found before it.
    package func read(_ content: any Content) throws -> (facts: MediaFacts, failure: PairSafeError?) {
        // In a strict safe, a file that takes a child over must not get to see another.
        defer { if safe.readsAreSeen { (_, thorough) = (quick.stop(), nil) } }
        var (facts, failure): (MediaFacts, PairSafeError?) = (MediaFacts(), nil)
        do {
            facts = try exif(in: content)
            if facts.stated != nil { return (facts, nil) }
        } catch let error as PairSafeError where error.kind == .failed {
            failure = error
        }
        do {
            let report = try exifTool().report(on: content)
            return report.hasFailed ? (facts, failure ?? .undecodable) : (report.facts, nil)
        } catch let error as PairSafeError where error.kind == .failed {
            return (facts, failure?.isLackOfThisMachine == true ? failure : error)
        }
    }

    /// What the confined child says of one file.
    static func answer(for file: UnsafeRawBufferPointer) -> [UInt8] {
        do {
            let exif = try Decoders.exif(in: file)
            return [0, exif?.hasPlace == true ? 1 : 0] + (exif?.taken?.digits ?? [])
        } catch {
            return [UInt8(error.rawValue)]
        }
    }

    /// Nearly every photo has its date where libexif finds it, in a hundredth of ExifTool's time.
    private func exif(in content: any Content) throws -> MediaFacts {
        var facts = MediaFacts()
        guard case .picture(let format) = try content.kind(), !format.isRare else { return facts }
        let part = ContentPart(of: content, count: format == .jpeg ? Self.startOfJPEG : content.size)
        guard part.size <= ConfinedDecoder.largestFile else { return facts }
        let answer = try quick.answer(to: part, limit: Self.longestAnswer).withBytes { Array($0) }
        guard answer.count >= 2 else { throw DecodingFailure(inAnswer: answer.first).explained }
        (facts.hasPlace, facts.stated) = (answer[1] == 1, DateTaken(digits: answer.dropFirst(2)).map { ($0, .exif) })
        return facts
    }

    private func exifTool() throws -> ExifTool {
        let tool = try thorough ?? ExifTool(decoder: decoder)
        thorough = tool
        return tool
    }

    private func ownReader() -> UInt32 {
        if let known = Self.ownReader.withLock({ $0 }) { return known }
        let reader = (try? ExifTool(decoder: decoder).report(on: ContentInMemory(taking: [])))?.facts.reader ?? 0
        if !decoder.isCancelled { Self.ownReader.withLock { $0 = reader } }
        return reader
    }
}
