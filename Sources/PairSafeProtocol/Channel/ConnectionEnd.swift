/// Why a connection is over.
package enum ConnectionEnd: Error, Equatable {
    case left, peerLeft, silent, dropped
    case broken(ProtocolError)
    case aborted(AbortReason)
}
