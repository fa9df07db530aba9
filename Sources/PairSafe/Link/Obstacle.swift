import PairSafeProtocol

/// How far a search got. The furthest stage is the one worth reporting.
enum Obstacle: Comparable {
    case nobody
    case someoneElse
    case unreachable
    case noHandshake
    case otherVersion(UInt16)
    case otherCommand
    case unknownPartner

    init(_ error: any Error) {
        switch error {
        case ProtocolError.otherVersion(let version): self = .otherVersion(version)
        case ProtocolError.otherIntent: self = .otherCommand
        case ProtocolError.unknownPartner: self = .unknownPartner
        default: self = .noHandshake
        }
    }

    func error(route: Rendezvous.Route, timeout: Duration) -> PairSafeError {
        let detail: String =
            switch (self, route) {
            case (.nobody, .listen):
                "Nobody connected. Check the address in the other machine's --connect, and this machine's firewall."
            case (.nobody, _):
                "No other pairsafe was seen. Check that both run the command on one network. If that network blocks "
                    + "multicast, use --listen on one machine and --connect on the other."
            case (.someoneElse, _):
                "Another pairsafe was seen, but it runs a different command or is not paired with this machine. "
                    + "After restoring a backup from before a move, both run \"pairsafe pair --reattach\"."
            case (.unreachable, .connect):
                "Nothing accepted the connection. Check the address, the other machine's --listen, and its firewall."
            case (.unreachable, _):
                "It was seen, but no connection got through. Choose a port with --port and allow it in one firewall."
            case (.noHandshake, _):
                "A connection was made, but no handshake finished. Check that both run the same command."
            case (.otherVersion(let version), _):
                PairSafeError(explaining: ProtocolError.otherVersion(version)).message
            case (.otherCommand, _):
                "A machine answered, but it runs a different command."
            case (.unknownPartner, _):
                "A machine answered, but it is not paired with this one. \"pairsafe pair --reattach\" mends a lost link, "
                    + "as after restoring a backup from before a move."
            }
        let seconds = (timeout / .milliseconds(100)).rounded() / 10
        let time = seconds == seconds.rounded() ? String(Int(seconds)) : String(seconds)
        return PairSafeError(.notFound, .notFound, "The other machine was not found in \(time) s. \(detail)")
    }
}
