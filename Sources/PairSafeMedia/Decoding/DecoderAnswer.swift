import PairSafeSystem

/// What the decoding process says of one file: eight 32-bit numbers, then the pixels. A hostile file may have taken that
/// process over, so nothing in an answer is believed unchecked, and none of it is text.
package enum DecoderAnswer {
    package static let headerSize: Int = 32
    private static let largestWhole: Extent = Extent(1 << 28, 1 << 28)
    private static let mostPages: Int = 1_000_000

    package static func header(for result: Result<Picture, DecodingFailure>) -> [UInt32] {
        switch result {
        case .failure(let failure):
            return [failure.rawValue, 0, 0, 0, 0, 0, 0, 0]
        case .success(let picture):
            let (size, full) = (picture.bitmap.size, picture.fullSize)
            let flags = (picture.isPartial ? 1 : 0) | (picture.isRaw ? 2 : 0)
            return [
                0, flags, size.width, size.height, full.width, full.height, picture.pageCount, picture.motionStart ?? 0,
            ]
            .map { UInt32(clamping: $0) }
        }
    }

    static func write(_ result: Result<Picture, DecodingFailure>) throws {
        try header(for: result).withUnsafeBytes { try BorrowedStream.output.write($0) }
        guard case .success(let picture) = result else { return }
        let count = picture.bitmap.size.area * 3
        try picture.bitmap.withPixels { try BorrowedStream.output.write(.init(start: $0, count: count)) }
    }

    static func limit(for box: Extent) -> Int { headerSize + box.area * 3 }

    static func picture(in answer: ContentInMemory, within box: Extent) throws -> Picture {
        try answer.withBytes { bytes in
            var rest = bytes
            return try take(from: &rest, within: box).mapError(\.explained).get()
        }
    }

    /// Takes one answer off the front of `bytes`. After a malformed one, nothing is left.
    package static func take(
        from bytes: inout UnsafeRawBufferPointer, within box: Extent
    ) -> Result<Picture, DecodingFailure> {
        let answer = bytes
        bytes = UnsafeRawBufferPointer(start: nil, count: 0)
        guard answer.count >= headerSize, let start = answer.baseAddress else { return .failure(.malformed) }
        let numbers = (0..<8).map { Int(answer.loadUnaligned(fromByteOffset: $0 * 4, as: UInt32.self)) }
        if numbers[0] != 0 {
            bytes = UnsafeRawBufferPointer(rebasing: answer[headerSize...])
            return .failure(DecodingFailure(rawValue: UInt32(numbers[0])) ?? .malformed)
        }
        let (size, full) = (Extent(numbers[2], numbers[3]), Extent(numbers[4], numbers[5]))
        guard size.fits(in: box), size.area > 0, answer.count - headerSize >= size.area * 3,
            full.fits(in: largestWhole), full.area > 0, (1...mostPages).contains(numbers[6])
        else { return .failure(.malformed) }
        bytes = UnsafeRawBufferPointer(rebasing: answer[(headerSize + size.area * 3)...])
        return .success(
            Picture(
                bitmap: Bitmap(size, copying: start + headerSize), fullSize: full, isPartial: numbers[1] & 1 != 0,
                isRaw: numbers[1] & 2 != 0, pageCount: numbers[6], motionStart: numbers[7] == 0 ? nil : numbers[7]))
    }
}
