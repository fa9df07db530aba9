import PairSafeStore

/// When, and with what, a photo is taken of whoever gives wrong secrets.
package struct IntruderSettings: Equatable, Sendable {
    package static let thresholds: ClosedRange<Int> = IntruderWatch.thresholds
    package static let largestPicture: Int = IntruderPhoto.largestPicture

    package let threshold: Int
    package let input: String

    package init(threshold: Int, input: String) throws {
        guard Self.thresholds.contains(threshold) else {
            throw PairSafeError.usage("A photo can be taken after 1 to \(Self.thresholds.upperBound) wrong secrets.")
        }
        guard input.utf8.count <= IntruderWatch.longestInput, !input.utf8.contains(0) else {
            throw PairSafeError.usage("The camera's name may have at most \(IntruderWatch.longestInput) bytes.")
        }
        self.threshold = threshold
        self.input = input
    }
}

/// What wrong secrets have brought about since the last unlock.
package enum IntruderNews: Sendable { case photo, cameraFailed }

/// A machine in a locked home that wants a photo now. The library has no camera, so a front end takes it.
package struct PhotoRequest: Sendable {
    package let input: String
    let files: IntruderFiles

    /// Seals and stores the picture. Blocks.
    package func fulfil(with picture: UnsafeRawBufferPointer, on date: Int64) throws {
        try explained { try files.keep(IntruderPhoto(picture, date: date)) }
    }

    /// Has the next unlock say that there was none. Blocks.
    package func noteFailure() throws { try explained { try files.keep(nil) } }
}
