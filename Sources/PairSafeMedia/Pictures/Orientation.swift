/// What must be done to stored pixels to show them the right way up, numbered as in EXIF.
package enum Orientation: Int, CaseIterable, Sendable {
    case upright = 1
    case mirrored, upsideDown, flipped, transposed, turnRight, transverse, turnLeft

    /// Clockwise.
    package init(quarterTurns: Int) { self = [.upright, .turnRight, .upsideDown, .turnLeft][quarterTurns & 3] }

    package func applied(to size: Extent) -> Extent { rawValue >= 5 ? size.transposed : size }

    /// Where the pixel that is shown at `x`, `y` is stored.
    func storedPosition(x: Int, y: Int, in stored: Extent) -> (x: Int, y: Int) {
        let (right, bottom) = (stored.width - 1, stored.height - 1)
        return switch self {
        case .upright: (x, y)
        case .mirrored: (right - x, y)
        case .upsideDown: (right - x, bottom - y)
        case .flipped: (x, bottom - y)
        case .transposed: (y, x)
        case .turnRight: (y, bottom - x)
        case .transverse: (right - y, bottom - x)
        case .turnLeft: (right - y, x)
        }
    }
}
