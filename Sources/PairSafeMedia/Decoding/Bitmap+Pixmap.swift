extension Bitmap {
    /// Reads raw pixels as outside programs write them: "P6", a width, a height and "255", then exactly that many.
    package static func fromPixmap(_ bytes: UnsafeRawBufferPointer, within box: Extent) -> Bitmap? {
        let words = bytes.prefix(32).split(maxSplits: 4) { $0 == 0x0a || $0 == 0x20 }.prefix(4)
        let numbers = words.dropFirst().compactMap { UInt16(String(decoding: $0, as: UTF8.self)) }
        guard numbers.count == 3, numbers[2] == 255, words[0].elementsEqual("P6".utf8), let start = bytes.baseAddress
        else { return nil }
        let (size, offset) = (Extent(Int(numbers[0]), Int(numbers[1])), words[3].endIndex + 1)
        guard size.fits(in: box), size.area > 0, bytes.count - offset == size.area * 3 else { return nil }
        return Bitmap(size, copying: start + offset)
    }
}
