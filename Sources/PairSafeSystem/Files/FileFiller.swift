/// Writes a file in order. The bytes are in the file once `finish` has returned, and durable once that is flushed.
/// A filler that is dropped early leaves what it was given, as far as the disk takes it.
package protocol FileFiller: AnyObject {
    /// How many of the bytes that were appended may not be in the file yet.
    var unwritten: Int { get }

    func append(_ bytes: UnsafeRawBufferPointer) throws(SystemError)
    func finish() throws(SystemError)
}

/// Writes each piece at once, through the system's cache.
package final class PlainFiller: FileFiller {
    private let file: any DiskFile
    private var offset: Int
    package let unwritten: Int = 0

    package init(_ file: any DiskFile, from offset: Int) { (self.file, self.offset) = (file, offset) }

    package func append(_ bytes: UnsafeRawBufferPointer) throws(SystemError) {
        try file.write(bytes, at: offset)
        offset += bytes.count
    }

    package func finish() {}
}
