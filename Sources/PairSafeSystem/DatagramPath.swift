/// Small packets between the two ends of a stream. Any may be lost, repeated or forged, but none waits for another.
package protocol DatagramPath: AnyObject, Sendable {
    /// Never waits. It leaves with the highest hop limit, 255. A datagram that cannot be sent is lost like any other.
    func send(_ datagram: [UInt8])

    /// The next datagram, cut to `limit` bytes. Nil if none came within `timeout`, and possibly sooner.
    func receive(atMost limit: Int, timeout: Duration) -> (bytes: [UInt8], hopLimit: Int?)?

    /// Wakes a waiting `receive`. May be called more than once.
    func close()
}
