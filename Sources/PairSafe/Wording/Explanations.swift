import PairSafeCrypto
import PairSafeNetwork
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// Turns whatever `body` throws into a `PairSafeError`.
package func explained<Value>(_ body: () throws -> Value) throws(PairSafeError) -> Value {
    do { return try body() } catch { throw PairSafeError(explaining: error) }
}

extension PairSafeError {
    static let cancelled: PairSafeError = PairSafeError(.cancelled, "cancelled", "Cancelled.")

    static let unanswered: PairSafeError = PairSafeError(
        .notFound, .noAnswer, "No answer came in time. Run the command again when you are both ready.")

    static func locked(_ reason: LockReason) -> PairSafeError {
        PairSafeError(.locked(reason), .locked, "The safe has locked.")
    }

    init(explaining error: any Error) {
        switch error {
        case let error as PairSafeError: self = error
        case let error as StoreError: self.init(error)
        case Rekey.Fault.limitReached: self.init(StoreError.limit(.rekeys))
        case let error as BackupError: self.init(error)
        case let error as NetworkError: self.init(error)
        case let error as ProtocolError: self.init(error)
        case let error as ConnectionEnd: self.init(error)
        case let error as SystemError where error.isDiskFull:
            self.init(
                .failed, .diskFull,
                "The disk is full. Nothing was lost. Free at least 64 MiB and try again.")
        case let error as SystemError:
            let file = error.path.map(readable) ?? "This machine's files"
            let advice =
                error.isForbidden
                ? " Running pairsafe with sudo leaves such files; take the home back with \"sudo chown -R\"." : ""
            self.init(
                .failed, "system", "\(file) could not be used (\(error.call): \(error)). Nothing was lost." + advice)
        case CryptoError.outOfMemory:
            self.init(
                .failed, "out-of-memory", "Checking the passphrase needs 256 MiB of memory. Free some and try again.")
        case is CryptoError, is EncodingFault:
            self.init(.damaged, "damaged", "Stored keys or records are not valid. Nothing was changed.")
        default:
            self.init(.failed, "failed", String(describing: error))
        }
    }

    /// What to tell the other machine.
    var abortReason: AbortReason {
        switch (kind, cause) {
        case (.damaged, _): .damaged
        case (.cancelled, _): .cancelled
        case (_, .diskFull): .diskFull
        case (_, .limit): .limit
        case (_, .noAnswer): .unanswered
        case (_, .otherHalf): .holdsOtherHalf
        case (.refused, _): .declined
        default: .failed
        }
    }

    private init(_ error: NetworkError) {
        switch error {
        case .unknownInterface(let name):
            self.init(
                .usage, "unknown-interface", "There is no network interface named \(name). \"ip link\" lists them.")
        case .unknownHost(let name):
            self.init(.failed, "unknown-host", "The address \(name) could not be looked up. Check its spelling.")
        case .cannotListen(let port, let cause):
            self.init(
                .failed, "cannot-listen", "Cannot listen on port \(port): \(cause). Choose another port or address.")
        case .cannotConnect(let cause):
            self.init(.notFound, .notFound, "Cannot connect: \(cause).")
        case .discoveryUnavailable(let reason):
            self.init(
                .failed, "no-discovery",
                "Discovery could not start: \(reason). Use --listen on one machine and --connect on the other.")
        }
    }

    private init(_ error: ProtocolError) {
        switch error {
        case .otherVersion(let version):
            self.init(
                .failed, "other-version",
                "The other machine speaks protocol version \(version), and this one version \(Hello.version). "
                    + "Update pairsafe where the number is lower.")
        case .wrongCode:
            self.init(.refused, "wrong-code", "The code did not match. Nothing was moved.")
        case .sameIdentity:
            self.init(
                .refused, "same-home",
                "The two machines are copies of one home, with the same keys. Nothing was changed. On the new machine, start from an empty folder, or name one with --home."
            )
        case .wrongHalf, .badProof:
            self.init(
                .refused, "bad-proof", "The other machine could not prove what it claimed, so it was turned away.")
        case .brokenCommitment, .weakKey, .notAuthentic:
            self.init(
                .refused, "tampered", "The connection was tampered with. Try again, on another network if you can.")
        case .notPairSafe, .otherIntent, .unknownPartner, .malformed, .outOfTurn, .oversize:
            self.init(
                .failed, "protocol", "The other machine broke the protocol. Check that both run the same version.")
        }
    }

    private init(_ end: ConnectionEnd) {
        switch end {
        case .broken(let error):
            self.init(error)
        case .aborted(let reason):
            self.init(reason)
        case .left, .peerLeft, .silent, .dropped:
            self.init(
                .failed, "connection-lost",
                "The connection ended early. Nothing was lost; run the command again to finish.")
        }
    }

    private init(_ reason: AbortReason) {
        switch reason {
        case .failed:
            self.init(.failed, "partner-failed", "The other machine failed; its screen says why. Nothing was lost.")
        case .damaged:
            self.init(.damaged, "partner-damaged", "The other machine's stored data is damaged; its screen says more.")
        case .diskFull:
            self.init(
                .failed, "partner-disk-full", "The other machine's disk is full. Free some room there and try again.")
        case .limit:
            self.init(.failed, "partner-limit", "The other machine has reached a limit; its screen says which.")
        case .declined, .cancelled:
            self.init(.refused, .declined, "The other side said no, or stopped the command.")
        case .weaker:
            self.init(.refused, .downgrade, "The other machine will not sync with less protection than before.")
        case .unanswered:
            self = .unanswered
        case .holdsOtherHalf:
            self = .otherHalf
        }
    }

    static let otherHalf: PairSafeError = PairSafeError(
        .refused, .otherHalf,
        "The receiving machine is the partner's own, and one machine must never hold both halves. Nothing was moved.")
}
