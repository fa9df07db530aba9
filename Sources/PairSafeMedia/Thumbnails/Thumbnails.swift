import CDecoders
import Glibc
import PairSafe

/// Small pictures of items, kept as JPEG in sealed records. Calls block.
package struct Thumbnails: Sendable {
    package enum Outcome: Sendable {
        case made(Bitmap)
        case notPictured(ContentKind)
    }

    package static let size: Extent = Extent(256, 256)
    private static let quality: Int32 = 80

    private let safe: OpenSafe
    private let decoder: ConfinedDecoder

    package init(of safe: OpenSafe, decoder: ConfinedDecoder) {
        self.safe = safe
        self.decoder = decoder
    }

    /// The thumbnails that these items already have.
    package func stored(for items: [Item], within box: Extent) throws -> [(item: Item, bitmap: Bitmap)] {
        let records = items.compactMap { item in record(of: item).map { (item: item, content: $0) } }
        guard !records.isEmpty else { return [] }
        let box = Extent(min(box.width, Self.size.width), min(box.height, Self.size.height))
        return zip(records, try decoder.pictures(in: records.map(\.content), within: box)).compactMap {
            record, result in
            (try? result.get()).map { (record.item, $0.bitmap) }
        }
    }

    package func exists(for item: Item) -> Bool { record(of: item) != nil }

    package func make(for item: Item) throws -> Outcome {
        let content = try safe.reader(of: item, isForThumbnail: true)
        let kind = try content.kind()
        let bitmap: Bitmap
        switch kind {
        case .picture: bitmap = try decoder.picture(in: content, within: Self.size).bitmap
        case .pdf: bitmap = try PDFDocument(content, decoder: decoder).picture(ofPage: 1, within: Self.size)
        case .video, .sound, .text, .unknown: return .notPictured(kind)
        }
        store(bitmap, for: item)
        return .made(bitmap)
    }

    private func record(of item: Item) -> ContentInMemory? {
        guard let bytes = try? safe.thumbnail(of: item) else { return nil }
        return ContentInMemory(taking: consume bytes)
    }

    /// A record that cannot be stored, on a full disk for one, is simply made again when it is wanted.
    private func store(_ bitmap: Bitmap, for item: Item) {
        guard let encoder = tjInitCompress() else { return }
        defer { tjDestroy(encoder) }
        let (width, height, sampling) = (Int32(bitmap.size.width), Int32(bitmap.size.height), TJSAMP_420.rawValue)
        var length = tjBufSize(width, height, Int32(sampling))
        var jpeg = [UInt8](repeating: 0, count: Int(length))
        let status = jpeg.withUnsafeMutableBufferPointer { buffer in
            var start = buffer.baseAddress
            return bitmap.withPixels {
                tjCompress2(
                    encoder, $0, width, 0, height, TJPF_RGB.rawValue, &start, &length, Int32(sampling), Self.quality,
                    TJFLAG_NOREALLOC)
            }
        }
        jpeg.removeLast(jpeg.count - Int(length))
        if status == 0 { try? safe.storeThumbnail(jpeg, of: item) }
        explicit_bzero(&jpeg, jpeg.count)
    }
}
