import CDecoders
import Glibc
import PairSafe
import PairSafeSystem

/// Small pictures of items, kept as JPEG in sealed records. They are stored as the file has them, and turned on the way
/// out, so that none is ever out of date. Calls block.
package struct Thumbnails: Sendable {
    package enum Outcome: Sendable {
        case made(Bitmap)
        case notPictured(ContentKind)
    }

    package static let size: Extent = Extent(256, 256)
    /// EXIF data comes first in a JPEG, and has at most 64 KiB.
    private static let startOfJPEG: Int = 128 << 10
    private static let quality: Int32 = 80

    private let safe: OpenSafe
    private let decoder: ConfinedDecoder

    package init(of safe: OpenSafe, decoder: ConfinedDecoder) {
        self.safe = safe
        self.decoder = decoder
    }

    /// For a page of a gallery: first those that are stored, then glimpses, which are not final, and then those that must be
    /// made. `take` is called on `makers` threads, until the decoder is cancelled. False if the partner allows no reading.
    @discardableResult
    package func supply(
        _ items: [Item], within box: Extent, makers: Int,
        take: @escaping @Sendable (Item, Outcome?, _ isFinal: Bool) -> Void
    ) -> Bool {
        guard (try? safe.prepareReading(items)) != nil else { return false }
        let stored = (try? stored(for: items, within: box)) ?? []
        let unmade = items.filter { item in !stored.contains { $0.item == item } }
        let glimpses = (try? glimpses(of: unmade, within: box)) ?? []
        let work: [(Item, Bitmap?, Bool)] =
            stored.map { ($0, $1, true) } + glimpses.map { ($0, $1, false) } + unmade.map { ($0, nil, true) }
        let queue = Monitor(work[...], on: SystemScheduler())
        for _ in 0..<min(work.count, makers) {
            SystemScheduler().spawn("tile") {
                while !decoder.isCancelled, let (item, bitmap, isFinal) = queue.withLock({ $0.popFirst() }) {
                    let outcome = bitmap.map(Outcome.made) ?? (try? make(for: item))
                    if !decoder.isCancelled { take(item, outcome, isFinal) }
                }
            }
        }
        return true
    }

    /// The thumbnails that these items already have.
    package func stored(for items: [Item], within box: Extent) throws -> [(item: Item, bitmap: Bitmap)] {
        try decode(items.compactMap { item in record(of: item).map { (item, $0) } }, within: box, job: .picture)
    }

    /// The tiny pictures that cameras put in their JPEGs, to show until the real thumbnails are made. In a strict safe
    /// there are none, since one child would see several items.
    package func glimpses(of items: [Item], within box: Extent) throws -> [(item: Item, bitmap: Bitmap)] {
        let starts = (safe.readsAreSeen ? [] : items).compactMap { item -> (Item, any Content)? in
            guard let content = try? safe.reader(of: item, isForThumbnail: true),
                (try? content.kind()) == .picture(.jpeg)
            else { return nil }
            return (item, ContentPart(of: content, count: Self.startOfJPEG))
        }
        return try decode(starts, within: box, job: .glimpse)
    }

    private func decode(_ records: [(item: Item, content: any Content)], within box: Extent, job: DecoderJob) throws
        -> [(item: Item, bitmap: Bitmap)]
    {
        guard !records.isEmpty else { return [] }
        let side = max(box.width, box.height)
        let needed = records.contains { !$0.item.quarterTurns.isMultiple(of: 2) } ? Extent(side, side) : box
        let box = Extent(min(needed.width, Self.size.width), min(needed.height, Self.size.height))
        return zip(records, try decoder.pictures(in: records.map(\.content), within: box, job: job)).compactMap {
            record, result in
            (try? result.get()).map { (record.item, $0.bitmap.turned(record.item.orientation)) }
        }
    }

    package func exists(for item: Item) -> Bool { record(of: item) != nil }

    package func make(for item: Item) throws -> Outcome {
        let content = try safe.reader(of: item, isForThumbnail: true)
        let kind = try content.kind()
        let bitmap: Bitmap
        switch kind {
        case .picture: bitmap = try decoder.picture(in: content, Framing(within: Self.size)).bitmap
        case .pdf: bitmap = try PDFDocument(content, decoder: decoder).picture(Framing(within: Self.size)).bitmap
        case .video: bitmap = try VideoFrame.of(content, within: Self.size, decoder: decoder).bitmap
        case .office, .sound, .text, .unknown: return .notPictured(kind)
        }
        store(bitmap, for: item)
        return .made(bitmap.turned(item.orientation))
    }

    private func record(of item: Item) -> ContentInMemory? {
        guard let bytes = try? safe.thumbnail(of: item) else { return nil }
        return ContentInMemory(taking: consume bytes)
    }

    /// A record that cannot be stored, on a full disk for one, is simply made again when it is wanted.
    private func store(_ bitmap: Bitmap, for item: Item) {
        let (width, height, room) = (Int32(bitmap.size.width), Int32(bitmap.size.height), Self.size.area * 3)
        var jpeg = [UInt8](repeating: 0, count: room)
        let length = WipingAllocator.during {
            bitmap.withPixels { jpeg_file_encode($0, width, height, Self.quality, &jpeg, room) }
        }
        jpeg.removeLast(room - length)
        if !jpeg.isEmpty { try? safe.storeThumbnail(jpeg, of: item) }
        explicit_bzero(&jpeg, jpeg.count)
    }
}
