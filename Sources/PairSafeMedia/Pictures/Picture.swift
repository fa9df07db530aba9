/// A decoded picture, or a part of one, the right way up and no larger than was asked for.
package struct Picture: Sendable {
    /// No picture is decoded larger than this, however large the window.
    package static let largest: Extent = Extent(4_096, 4_096)

    package let bitmap: Bitmap
    /// The size of the whole before it was shrunk.
    package let fullSize: Extent
    /// True if the decoder met damage and went on.
    package var isPartial: Bool = false
    /// True if the file holds a camera's raw data.
    package var isRaw: Bool = false
    package var pageCount: Int = 1
    /// Where in the file the clip of a motion photo starts.
    package var motionStart: Int?
}
