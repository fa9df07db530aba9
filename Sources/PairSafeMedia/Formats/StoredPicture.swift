/// A picture as its file has it: not yet cut, shrunk, corrected or turned.
struct StoredPicture {
    /// Gives a region in at least as many pixels as the extent.
    typealias Source = (Region, Extent) throws(DecodingFailure) -> (bitmap: Bitmap, isPartial: Bool)

    /// For formats that are shrunk as they are decoded, or that phones use for their largest photos.
    static let mostPixels: Int = 250_000_000
    static let mostPixelsAtOnce: Int = 100_000_000

    let size: Extent
    var orientation: Orientation = .upright
    var colours: ColourSpace = .standard
    let source: Source

    /// Refuses a decompression bomb by its header, before any memory goes to it.
    static func checkedSize<Side: BinaryInteger>(_ width: Side, _ height: Side, limit: Int) throws(DecodingFailure)
        -> Extent
    {
        guard width > 0, height > 0 else { throw .malformed }
        guard Int(width) <= limit / Int(height) else { throw .tooManyPixels }
        return Extent(Int(width), Int(height))
    }

    func picture(_ framing: Framing) throws(DecodingFailure) -> Picture {
        let (fullSize, box) = (orientation.applied(to: size), orientation.applied(to: framing.box))
        let region = framing.part?.kept(inside: fullSize).asStored(in: size, shown: orientation) ?? Region(size: size)
        let (bitmap, isPartial) = try source(region, region.size.shrunk(to: box))
        return Picture(
            bitmap: colours.converted(bitmap.shrunk(to: box)).turned(orientation), fullSize: fullSize,
            isPartial: isPartial)
    }
}

extension StoredPicture {
    init(_ whole: Bitmap, orientation: Orientation = .upright, colours: ColourSpace = .standard) {
        self.init(size: whole.size, orientation: orientation, colours: colours) { region, size in
            (whole.withPlane { $0.part(region).shrunk(to: size) }, false)
        }
    }
}
