import PairSafe
import PairSafeMedia

/// The looks of an open safe's pictures, from their records or else from their pixels. Calls block.
struct LooksRecords {
    /// The decoder shrinks unevenly, and from this size that no longer shows in a sketch.
    private static let resolution: Extent = Extent(2_000, 2_000)

    private let safe: OpenSafe
    private let decoder: ConfinedDecoder
    private let records: RecordBatch

    init(of safe: OpenSafe, decoder: ConfinedDecoder) {
        self.safe = safe
        self.decoder = decoder
        records = RecordBatch(of: .looks, in: safe)
    }

    func looks(of item: Item) throws -> Looks? {
        if let looks = safe.record(.looks, of: item).flatMap(Looks.init(record:)) { return looks }
        guard let looks = try still(in: item, within: Self.resolution).flatMap(Looks.init(of:)) else { return nil }
        records.add(looks.payload, for: item)
        return looks
    }

    /// Nil unless the item is a whole picture that does not move, since only a first frame or page is decoded. A raw
    /// file is no copy of the picture that was made from it.
    func still(in item: Item, within box: Extent) throws -> Picture? {
        let content = try safe.reader(of: item, isForThumbnail: true)
        guard try content.withBytes(at: 0, count: ContentKind.sampleSize, Self.isStill) else { return nil }
        let picture = try decoder.picture(in: content, Framing(within: box))
        return picture.isPartial || picture.isRaw || picture.pageCount > 1 ? nil : picture
    }

    func flush() { records.flush() }

    private static func isStill(_ sample: UnsafeRawBufferPointer) -> Bool {
        guard case .picture(let format) = ContentKind(of: sample) else { return false }
        func says(_ mark: String) -> Bool { sample.indices.contains { sample[$0...].starts(with: mark.utf8) } }
        return switch format {
        case .jpeg, .tiff, .bmp, .jpeg2000: true
        case .gif, .raw, .jpegXL, .photoshop, .openEXR, .svg: false
        case .png: !says("acTL")
        case .webp: !says("ANIM")
        case .heif: !says("msf1") && !says("avis")
        }
    }
}
