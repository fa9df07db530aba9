/// A rectangle of a picture, in pixels from its top left corner.
package struct Region: Hashable, Sendable {
    package let left: Int
    package let top: Int
    package let size: Extent

    package init(left: Int = 0, top: Int = 0, size: Extent) { (self.left, self.top, self.size) = (left, top, size) }

    /// Moved, and cut if need be, so that it lies within a picture of this size.
    package func kept(inside whole: Extent) -> Region {
        let size = Extent(max(1, min(size.width, whole.width)), max(1, min(size.height, whole.height)))
        return Region(
            left: max(0, min(left, whole.width - size.width)), top: max(0, min(top, whole.height - size.height)),
            size: size)
    }

    /// Where its pixels are before the picture is turned.
    package func asStored(in stored: Extent, shown orientation: Orientation) -> Region {
        let one = orientation.storedPosition(x: left, y: top, in: stored)
        let other = orientation.storedPosition(x: left + size.width - 1, y: top + size.height - 1, in: stored)
        return Region(left: min(one.x, other.x), top: min(one.y, other.y), size: orientation.applied(to: size))
    }
}

/// What is wanted of a picture or a document.
package struct Framing: Hashable, Sendable {
    /// The pixels are shrunk to fit this, and never enlarged.
    package let box: Extent
    /// From 1.
    package let page: Int
    /// Of the upright picture at its full size. Nil for all of it.
    package let part: Region?

    package init(within box: Extent, page: Int = 1, part: Region? = nil) {
        (self.box, self.page, self.part) = (box, page, part)
    }

    var arguments: [String] {
        ([box.width, box.height, page] + (part.map { [$0.left, $0.top, $0.size.width, $0.size.height] } ?? [])).map(
            String.init)
    }

    init?(arguments: [String]) {
        let numbers = arguments.compactMap { Int($0) }
        guard [3, 7].contains(numbers.count), numbers.prefix(3).allSatisfy({ $0 > 0 }) else { return nil }
        let part =
            numbers.count == 3 ? nil : Region(left: numbers[3], top: numbers[4], size: Extent(numbers[5], numbers[6]))
        self.init(within: Extent(numbers[0], numbers[1]), page: numbers[2], part: part)
    }
}
