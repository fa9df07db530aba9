/// Small packets between the two ends of a stream. Any may be lost, repeated or forged, but none waits for another.
package protocol DatagramPath: AnyObject, Sendable {
    /// Never waits. A datagram that cannot be sent is lost like any other.
    func send(_ datagram: [UInt8])

    /// The next datagram, cut to `limit` bytes. Nil if none came within `timeout`, and possibly sooner.
    func receive(atMost limit: Int, timeout: Duration) -> [UInt8]?

    /// Wakes a waiting `receive`. May be called more than once.
    func close()
}
