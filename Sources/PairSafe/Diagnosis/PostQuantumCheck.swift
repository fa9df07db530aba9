import PairSafeCrypto

package enum PostQuantumCheck {
    package static func run() -> Finding {
        guard MLKEM.isAvailable else {
            return Finding(
                .postQuantum, .warning,
                "This machine lacks ML-KEM. Safes work, but a recording of your meetings is not safe from a future quantum computer.",
                advice: ProtectionWording.remedy)
        }
        return Finding(.postQuantum, .ok, "This machine has ML-KEM. It is used with each partner who has it too.")
    }
}
