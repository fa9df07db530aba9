/// Hands over the UTF-8 a byte at a time, so that the caller decides which memory holds it. Returns false if the text
/// was malformed: a lone surrogate comes out as U+FFFD, and an odd last byte is left out.
@inlinable
package func convertUTF16(_ bytes: UnsafeRawBufferPointer, isBigEndian: Bool, into take: (UInt8) -> Void) -> Bool {
    let units = stride(from: 0, to: bytes.count - 1, by: 2).lazy.map { offset in
        let unit = bytes.loadUnaligned(fromByteOffset: offset, as: UInt16.self)
        return isBigEndian ? UInt16(bigEndian: unit) : UInt16(littleEndian: unit)
    }
    let hadFault = transcode(units.makeIterator(), from: UTF16.self, to: UTF8.self, stoppingOnError: false, into: take)
    return !hadFault && bytes.count.isMultiple(of: 2)
}
