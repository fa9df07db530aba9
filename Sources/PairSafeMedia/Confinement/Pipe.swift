import CLinux
import Glibc
import PairSafe
import PairSafeSystem

/// Both ends block. The reader sees the end only once every holder of `writing` has let go of it.
package func makePipe() throws(PairSafeError) -> (reading: File, writing: File) {
    var ends: [Int32] = [-1, -1]
    guard linux_pipe(&ends, 1) == 0 else { throw .system(SystemError("pipe", code: errno), while: "make a pipe") }
    return (File(owning: ends[0]), File(owning: ends[1]))
}

extension PairSafeError {
    static func system(_ error: SystemError, while doing: String) -> PairSafeError {
        PairSafeError(.failed, "system", "Could not \(doing): \(error).")
    }
}
