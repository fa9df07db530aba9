import Glibc

/// Wakes a thread that polls in a library's loop. Once rung, its descriptor stays readable.
package final class Doorbell: Sendable {
    private let inside: Socket
    private let outside: Socket

    package init() throws(SystemError) {
        var ends: [Int32] = [-1, -1]
        let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
        try uninterrupted("socketpair") { socketpair(AF_UNIX, type, 0, &ends) }
        (inside, outside) = (Socket(owning: ends[0]), Socket(owning: ends[1]))
    }

    package var descriptor: Int32 { inside.descriptor }

    package func ring() { outside.shutDown() }
}
