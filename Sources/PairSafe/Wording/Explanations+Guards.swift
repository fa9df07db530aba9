import PairSafeStore
import PairSafeSystem

extension PairSafeError {
    /// For a program that would rather say so before it asks for a new secret.
    package static let duressPINNeedsPIN: PairSafeError = PairSafeError(GuardFault.noPIN)
    package static let decoyExists: PairSafeError = PairSafeError(GuardFault.decoyExists)

    init(_ fault: GuardFault) {
        switch fault {
        case .lockedOut(let seconds):
            let wait = seconds < 100 ? counted(seconds, "second") : counted((seconds + 59) / 60, "minute")
            self.init(
                .wrongPassphrase, "locked-out", "Too many failed attempts. Try again in \(wait). Nothing was deleted.")
        case .uncounted(let error):
            self.init(
                .failed, "attempt-not-counted",
                "Nothing was tried or changed, because the attempt cannot be recorded (\(error)). Make this machine's "
                    + "folder writable, with 1 MiB free, or copy it to such a place and name that with --home.")
        case .pinNeeded:
            self.init(.wrongPassphrase, "pin-needed", "This machine has a PIN, and none was given.")
        case .wrongPIN:
            self.init(.wrongPassphrase, "wrong-pin", "Wrong PIN. Nothing was changed.")
        case .noPIN:
            self.init(.failed, "pin-not-set", "A duress PIN needs a PIN. Run \"pairsafe pin set\" first.")
        case .pinTaken:
            self.init(.failed, "secret-taken", "The PIN and the duress PIN must differ. Nothing was changed.")
        case .passphraseTaken:
            self.init(
                .failed, "secret-taken",
                "That passphrase is in use on this machine. Nothing was changed. Choose another."
            )
        case .decoyExists:
            self.init(
                .failed, "decoy-exists",
                "There is a decoy already. Nothing was changed. Give its passphrase to \"pairsafe passphrase\" to "
                    + "change it, or remove it with \"pairsafe decoy clear\".")
        case .passphraseMissing:
            self.init(
                .wrongPassphrase, .wrongSecret,
                "The duress or decoy passphrase was wrong or missing. Nothing was changed. "
                    + "If you have forgotten one, clear it first.")
        case .otherChip:
            self.init(
                .failed, "other-tpm",
                "These keys are bound to another TPM, or this one has been cleared, so no passphrase opens them here. "
                    + "Use the computer that they were bound on, or restore a backup into a new home.")
        case .unsteadyChip:
            self.init(.failed, .noTPM, "The TPM does not give the same answer twice, so nothing was bound to it.")
        case .chip(let fault):
            self.init(.failed, .noTPM, Self.explanation(of: fault))
        }
    }

    private static func explanation(of fault: TPM.Fault) -> String {
        switch fault {
        case .noLibrary:
            "A TPM is needed, and libtss2 is missing. Nothing was changed. Install the package tpm2-tools, which brings it."
        case .unreachable(let tcti):
            "A TPM is needed, and none answers at \(tcti). Nothing was changed. If this computer has one, turn it on "
                + "in the firmware and join the group \"tss\"."
        case .refused(let response):
            "The TPM refused (code 0x\(String(response, radix: 16))). Nothing was changed. "
                + "It must be a TPM 2.0 whose owner hierarchy has no password."
        }
    }
}
