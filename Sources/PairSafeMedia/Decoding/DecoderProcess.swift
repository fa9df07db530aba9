import CDecoders
import CTextEncoding
import Glibc
import PairSafeSandbox
import PairSafeSystem

/// The confined side of decoding. Its arguments are a width and a height. It reads files, each after its length, and
/// answers each with pixels that fit. With the one argument of `DateReader`, `PassphraseRating` or
/// `DecodedText`, it answers as they say.
package enum DecoderProcess {
    /// Returns only if this process was not started as a decoder.
    package static func runIfAsked() {
        guard let (mustSeal, arguments) = Program.decoderRun else { return }
        if mustSeal { seal(forText: arguments == [DecodedText.argument]) }
        if arguments == [DecodedText.argument] {
            serve { try ConfinedDecoder.send(DecodedText.answer(for: $0), withLength: true, to: .output) }
        }
        if arguments == [ConfinementTrial.argument] {
            try? ConfinementTrial.answer().withUnsafeBytes { try BorrowedStream.output.write($0) }
            exit(EXIT_SUCCESS)
        }
        for (argument, answer) in [
            (DateReader.argument, DateReader.answer), (PassphraseRating.argument, PassphraseRating.answer),
        ] where arguments == [argument] {
            serve { try $0.withBytes(answer).withUnsafeBytes { try BorrowedStream.output.write($0) } }
        }
        let sides = arguments.compactMap { Int($0) }.filter { $0 > 0 }
        guard sides.count == 2 else { exit(EXIT_FAILURE) }
        let box = Extent(sides[0], sides[1])
        guard box.fits(in: Picture.largest) else { exit(EXIT_FAILURE) }
        serve { try answer($0, within: box) }
    }

    /// Nothing can be loaded afterwards, so libheif or iconv's converters are loaded now, in case a file needs them.
    private static func seal(forText: Bool) {
        if forText { text_load_converters() } else { _ = heif_calls() }
        do { try SystemCallFilter.sealed.apply() } catch { exit(Program.unsealedStatus) }
    }

    private static func serve(_ answer: (ContentInMemory) throws -> Void) -> Never {
        do {
            while let file = readSized(from: STDIN_FILENO, limit: ConfinedDecoder.largestFile) { try answer(file) }
        } catch {
            exit(EXIT_FAILURE)
        }
        exit(EXIT_SUCCESS)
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

/// Reads a length, and then that many bytes. Nil if they do not all come.
func readSized(from descriptor: Int32, limit: Int) -> ContentInMemory? {
    var length = 0
    guard withUnsafeMutableBytes(of: &length, { fill($0, from: descriptor) == $0.count }), (0...limit).contains(length)
    else { return nil }
    let content = ContentInMemory(capacity: length) { fill($0, from: descriptor) }
    return content.size == length ? content : nil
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
