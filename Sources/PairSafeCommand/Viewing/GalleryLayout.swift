import PairSafeMedia

/// Where a gallery's tiles and preview go. Each tile has its name below it.
struct GalleryLayout {
    let tile: Extent
    let columns: Int
    let rows: Int
    let preview: Box?

    private static let gap: Int = 2

    init(in area: Extent) {
        let usual = area.width >= 140 && area.height >= 32 ? Extent(20, 7) : Extent(14, 5)
        tile = Extent(min(usual.width, area.width), max(1, min(usual.height, area.height - 1)))
        let hasPreview = area.width >= 60
        columns = max(1, ((hasPreview ? area.width * 2 / 3 : area.width) + Self.gap) / (tile.width + Self.gap))
        rows = max(1, area.height / (tile.height + 1))
        let left = columns * (tile.width + Self.gap)
        preview = hasPreview ? Box(left: left, top: 0, width: area.width - left, height: area.height) : nil
    }

    func boxes(ofTile number: Int) -> (picture: Box, name: Box) {
        let (left, top) = (number % columns * (tile.width + Self.gap), number / columns * (tile.height + 1))
        return (
            Box(left: left, top: top, width: tile.width, height: tile.height),
            Box(left: left, top: top + tile.height, width: tile.width, height: 1)
        )
    }
}
