import PairSafeCrypto

/// A step of looking at pictures together.
package enum SharedLook: Equatable, Sendable {
    /// What the one who leads has on the screen.
    package struct View: Equatable, Sendable {
        package static let mostZoomSteps: UInt8 = 24

        package let item: ItemID
        /// From 1.
        package let page: UInt32
        package let zoomSteps: UInt8
        /// The middle of what is in sight, in 65,535ths of the width and the height.
        package let centre: SIMD2<UInt16>
        package let isSlideshow: Bool

        package init(item: ItemID, page: UInt32, zoomSteps: UInt8, centre: SIMD2<UInt16>, isSlideshow: Bool) {
            (self.item, self.page, self.zoomSteps, self.centre, self.isSlideshow) = (
                item, page, zoomSteps, centre, isSlideshow
            )
        }
    }

    case invite, accept
    /// Declines, withdraws or ends.
    case leave
    case show(View)

    init(from reader: inout ByteReader) throws {
        switch try reader.integer(UInt8.self) {
        case 1: self = .invite
        case 2: self = .accept
        case 3: self = .leave
        case 4:
            let view = View(
                item: try reader.identifier(), page: try reader.integer(), zoomSteps: try reader.integer(),
                centre: [try reader.integer(), try reader.integer()], isSlideshow: try reader.flag())
            guard view.page > 0, view.zoomSteps <= View.mostZoomSteps else { throw EncodingFault() }
            self = .show(view)
        default: throw EncodingFault()
        }
    }

    func write(to writer: inout ByteWriter) {
        switch self {
        case .invite: writer.integer(UInt8(1))
        case .accept: writer.integer(UInt8(2))
        case .leave: writer.integer(UInt8(3))
        case .show(let view):
            writer.integer(UInt8(4))
            writer.identifier(view.item)
            writer.integer(view.page)
            writer.integer(view.zoomSteps)
            writer.integer(view.centre.x)
            writer.integer(view.centre.y)
            writer.flag(view.isSlideshow)
        }
    }
}
