import CDecoders
import Glibc
import PairSafeSystem

/// The confined side of decoding. Its arguments are a width and a height. It reads files, each after its length, and
/// answers each with pixels that fit. With the one argument of `DateReader`, it answers each with its date.
package enum DecoderProcess {
    /// The exit status of a decoder that could not seal itself, and has read nothing.
    static let unsealedStatus: Int32 = 125

    /// Returns only if this process was not started as a decoder.
    package static func runIfAsked() {
        guard let (mustSeal, arguments) = Program.decoderRun else { return }
        if mustSeal { seal() }
        if arguments == [ConfinementTrial.argument] {
            try? ConfinementTrial.answer().withUnsafeBytes { try BorrowedStream.output.write($0) }
            exit(EXIT_SUCCESS)
        }
        if arguments == [DateReader.argument] {
            serve { file in
                try file.withBytes(DateReader.answer).withUnsafeBytes { try BorrowedStream.output.write($0) }
            }
        }
        let sides = arguments.compactMap { Int($0) }.filter { $0 > 0 }
        guard sides.count == 2 else { exit(EXIT_FAILURE) }
        let box = Extent(sides[0], sides[1])
        guard box.fits(in: Painter.largestPicture) else { exit(EXIT_FAILURE) }
        serve { try answer($0, within: box) }
    }

    /// Nothing can be loaded afterwards, so libheif is loaded now, whether or not a file will need it.
    private static func seal() {
        _ = heif_calls()
        do { try SystemCallFilter.sealed.apply() } catch { exit(unsealedStatus) }
    }

    private static func serve(_ answer: (ContentInMemory) throws -> Void) -> Never {
        do {
            while let file = nextFile() { try answer(file) }
        } catch {
            exit(EXIT_FAILURE)
        }
        exit(EXIT_SUCCESS)
    }

    private static func nextFile() -> ContentInMemory? {
        var length = 0
        guard withUnsafeMutableBytes(of: &length, { fill($0, from: STDIN_FILENO) == $0.count }),
            (0...ConfinedDecoder.largestFile).contains(length)
        else { return nil }
        return ContentInMemory(capacity: length) { fill($0, from: STDIN_FILENO) }
    }

    private static func answer(_ file: ContentInMemory, within box: Extent) throws {
        let result = file.withBytes { bytes in
            Result { () throws(DecodingFailure) in try Decoders.decode(bytes, within: box) }
        }
        try DecoderAnswer.header(for: result).withUnsafeBytes { try BorrowedStream.output.write($0) }
        guard case .success(let picture) = result else { return }
        let count = picture.bitmap.size.area * 3
        try picture.bitmap.withPixels { try BorrowedStream.output.write(.init(start: $0, count: count)) }
    }
}

/// Reads until the buffer is full or the input ends, and returns the count.
func fill(_ buffer: UnsafeMutableRawBufferPointer, from descriptor: Int32) -> Int {
    var done = 0
    while let start = buffer.baseAddress, done < buffer.count,
        let count = try? uninterrupted("read", { read(descriptor, start + done, buffer.count - done) }), count > 0
    {
        done += count
    }
    return done
}
