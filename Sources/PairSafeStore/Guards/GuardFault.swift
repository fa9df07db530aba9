import PairSafeSystem

/// Why a guard let nobody in, or would not change.
package enum GuardFault: Equatable, Sendable {
    case lockedOut(seconds: Int)
    /// The attempt could not be recorded, and so was not judged.
    case uncounted(SystemError)
    case pinNeeded
    case wrongPIN
    case noPIN
    case pinTaken
    case passphraseTaken
    case decoyExists
    /// The duress passphrase or the decoy's was not among those given.
    case passphraseMissing
    case otherChip
    case unsteadyChip
    case chip(TPM.Fault)
}
