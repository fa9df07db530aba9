/// What the decoding process says of one file: six 32-bit numbers, then the pixels. A hostile file may have taken that
/// process over, so nothing in an answer is believed unchecked, and none of it is text.
package enum DecoderAnswer {
    package static let headerSize: Int = 24

    package static func header(for result: Result<Picture, DecodingFailure>) -> [UInt32] {
        switch result {
        case .failure(let failure):
            return [failure.rawValue, 0, 0, 0, 0, 0]
        case .success(let picture):
            let (size, full) = (picture.bitmap.size, picture.fullSize)
            return [0, picture.isPartial ? 1 : 0, size.width, size.height, full.width, full.height].map { UInt32($0) }
        }
    }

    /// Takes one answer off the front of `bytes`. After a malformed one, nothing is left.
    package static func take(
        from bytes: inout UnsafeRawBufferPointer, within box: Extent
    ) -> Result<Picture, DecodingFailure> {
        let answer = bytes
        bytes = UnsafeRawBufferPointer(start: nil, count: 0)
        guard answer.count >= headerSize, let start = answer.baseAddress else { return .failure(.malformed) }
        let numbers = (0..<6).map { Int(answer.loadUnaligned(fromByteOffset: $0 * 4, as: UInt32.self)) }
        if numbers[0] != 0 {
            bytes = UnsafeRawBufferPointer(rebasing: answer[headerSize...])
            return .failure(DecodingFailure(rawValue: UInt32(numbers[0])) ?? .malformed)
        }
        let size = Extent(numbers[2], numbers[3])
        guard size.fits(in: box), size.area > 0, answer.count - headerSize >= size.area * 3 else {
            return .failure(.malformed)
        }
        bytes = UnsafeRawBufferPointer(rebasing: answer[(headerSize + size.area * 3)...])
        let bitmap = Bitmap(size, copying: start + headerSize)
        return .success(Picture(bitmap: bitmap, fullSize: Extent(numbers[4], numbers[5]), isPartial: numbers[1] != 0))
    }
}
