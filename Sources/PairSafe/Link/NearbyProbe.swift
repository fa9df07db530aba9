import PairSafeProtocol
import PairSafeSystem

/// Sends the challenges of a `NearbyCheck`. The connection's pulse thread hands it the responses.
struct NearbyProbe: Sendable {
    private let scheduler: any Scheduler
    private let check: Monitor<NearbyCheck?>

    init(on scheduler: any Scheduler) { (self.scheduler, check) = (scheduler, Monitor(nil, on: scheduler)) }

    func hear(response number: UInt64, hopLimit: Int?) {
        check.update { $0?.receiveResponse(number, hopLimit: hopLimit, at: scheduler.now) }
    }

    /// Takes about a second if the link fails.
    func run(on connection: Connection) throws -> NearbyCheck.Verdict {
        let (path, cipher) = (connection.startPulses(), PulseCipher(key: connection.session.sendingKey))
        check.wait { check -> Void? in
            guard check == nil else { return nil }
            check = NearbyCheck(now: scheduler.now)
            return ()
        }
        defer { check.update { $0 = nil } }
        while true {
            if let end = connection.end { throw end }
            let (challenge, due) = check.withLock { ($0?.challenge(at: scheduler.now), $0?.nextDue) }
            if let challenge { path?.send(cipher.seal(challenge)) }
            if let verdict = check.wait(until: due, { $0?.verdict(at: scheduler.now) }) { return verdict }
        }
    }
}
