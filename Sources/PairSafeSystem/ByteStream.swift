/// A reliable, ordered connection. One thread may read while another writes, and any thread may close.
package protocol ByteStream: AnyObject, Sendable {
    /// The other end's address, without its port.
    var origin: String { get }

    /// Waits at most `timeout` for bytes. Returns nil if none came, and 0 at the end of the stream or once closed.
    func read(into buffer: UnsafeMutableRawBufferPointer, timeout: Duration) throws(SystemError) -> Int?

    /// Waits until the system has taken all of `bytes`. Throws once closed.
    func write(_ bytes: UnsafeRawBufferPointer) throws(SystemError)

    /// Sends the end of the stream after what was already written. Reading goes on.
    func finishWriting()

    /// A second route between the same two ends. Nil if the system offers none.
    func openDatagramPath() -> (any DatagramPath)?

    /// Ends the connection and wakes a blocked reader or writer. May be called more than once.
    func close()
}
