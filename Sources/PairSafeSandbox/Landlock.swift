import CConfinement
import Glibc
import PairSafe

/// Whether the kernel can keep a child from files, and if not, why.
package enum Landlock: Sendable {
    case present
    case notBuiltIn, switchedOff, forbidden

    package static let state: Landlock =
        switch confinement_landlock_version() >= 0 ? 0 : errno {
        case ENOSYS: .notBuiltIn
        case EOPNOTSUPP: .switchedOff
        case EPERM: .forbidden
        default: .present
        }

    /// Nil if it is there.
    package var lack: (cause: String, remedy: String)? {
        switch self {
        case .present:
            nil
        case .notBuiltIn:
            (
                "This kernel has no Landlock",
                "Use Linux 5.13 or later, built with Landlock: Debian's kernels are, and Raspberry Pi OS's are not."
            )
        case .switchedOff:
            (
                "Landlock was switched off at boot",
                "Add \"landlock\" to the lsm= list on the kernel's command line, and restart."
            )
        case .forbidden:
            (
                "The container or service that pairsafe runs in forbids Landlock",
                "Allow the landlock system calls in its seccomp profile."
            )
        }
    }

    /// Without Landlock only our own decoder may start, since it can do without files altogether.
    func checkMayStart(_ program: Program) throws(PairSafeError) {
        guard let lack, !program.isDecoder else { return }
        throw PairSafeError(
            .failed, .noConfinement,
            "\(lack.cause), so \(program.name) cannot be kept from your files and was not started. \(lack.remedy)")
    }
}
