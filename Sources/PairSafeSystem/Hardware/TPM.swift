import CTPM
import Glibc

/// This computer's TPM 2.0, or the one that the customary variables name.
package enum TPM {
    package enum Fault: Error, Equatable {
        case noLibrary
        case unreachable(tcti: String)
        case refused(response: UInt32)
    }

    private static let device: String = "/dev/tpmrm0"

    /// The TCTI that the environment names in place of the chip.
    package static var chosen: String? {
        (ThisProcess.environment("TPM2TOOLS_TCTI") ?? ThisProcess.environment("TSS2_TCTI"))
            .map { String(decoding: $0, as: UTF8.self) }
    }

    package static var isPresent: Bool { chosen != nil || access(device, F_OK) == 0 }

    /// HMAC-SHA256 under a key that follows from the chip's seed and `keyName`. `result` takes 32 bytes.
    package static func authenticate(
        _ message: UnsafeRawBufferPointer, keyName: [UInt8], into result: UnsafeMutablePointer<UInt8>
    ) throws(Fault) {
        // Left to choose, libtss2 would also try a simulator's port, on which any local user may listen.
        let tcti = chosen ?? "device:\(device)"
        let start = message.assumingMemoryBound(to: UInt8.self).baseAddress
        var response: UInt32 = 0
        switch tpm_authenticate(tcti, keyName, keyName.count, start, message.count, result, &response) {
        case .done: return
        case .noLibrary: throw .noLibrary
        case .unreachable: throw .unreachable(tcti: tcti)
        case .refused: throw .refused(response: response)
        }
    }
}
