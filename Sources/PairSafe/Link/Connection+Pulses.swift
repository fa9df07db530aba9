import PairSafeProtocol
import PairSafeSystem

extension Connection {
    /// Returns once the connection is over. Only an open safe needs pulses: no stall of a working stream uses up the
    /// patience of any other connection.
    func exchangePulses(over path: any DatagramPath) {
        let (outgoing, incoming) = (PulseCipher(key: session.sendingKey), PulseCipher(key: session.receivingKey))
        var arrived: Pulse?
        while true {
            let work = withLiveChannel { channel, now -> (pulses: [Pulse?], nextDue: Duration) in
                let answer = arrived.flatMap { channel.receive($0, at: now) }
                return ([answer, channel.presence.pulse(at: now)], channel.presence.nextPulse)
            }
            guard let work else { return }
            for case let pulse? in work.pulses { path.send(outgoing.seal(pulse)) }
            let datagram = path.receive(atMost: PulseCipher.datagramSize + 1, timeout: work.nextDue - scheduler.now)
            arrived = datagram.flatMap { incoming.open($0.bytes) }
            switch arrived {
            case .challenge(let number) where session.features.contains(.nearby):
                path.send(outgoing.seal(.response(number)))
            case .response(let number): nearbyProbe.hear(response: number, hopLimit: datagram?.hopLimit)
            default: break
            }
        }
    }
}
