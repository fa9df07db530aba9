/// A width and a height, in pixels or in a terminal's cells.
package struct Extent: Hashable, Sendable {
    package let width: Int
    package let height: Int

    package init(_ width: Int, _ height: Int) {
        self.width = width
        self.height = height
    }

    package var area: Int { width * height }
    package var transposed: Extent { Extent(height, width) }

    package func fits(in box: Extent) -> Bool { width <= box.width && height <= box.height }

    /// The largest extent of this shape that fits in the box. No side falls below 1.
    package func scaled(to box: Extent) -> Extent {
        width * box.height >= height * box.width
            ? Extent(box.width, max(1, (height * box.width + width / 2) / width))
            : Extent(max(1, (width * box.height + height / 2) / height), box.height)
    }

    package func shrunk(to box: Extent) -> Extent { fits(in: box) ? self : scaled(to: box) }
}
