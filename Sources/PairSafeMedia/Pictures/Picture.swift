/// A decoded picture, the right way up and no larger than was asked for.
package struct Picture: Sendable {
    /// No picture is decoded larger than this, however large the window.
    package static let largest: Extent = Extent(4_096, 4_096)

    package let bitmap: Bitmap
    /// Its size before it was shrunk.
    package let fullSize: Extent
    /// True if the decoder met damage and went on.
    package var isPartial: Bool = false
}
