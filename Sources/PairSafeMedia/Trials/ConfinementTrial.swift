import Glibc
import PairSafe
import PairSafeSandbox

/// Starts a decoder as viewing does, and has it try what it must not be able to do.
enum ConfinementTrial {

    private static let attempts: [(deed: String, succeeds: @Sendable () -> Bool)] = [
        ("open files outside the system's folders", { open("/", O_RDONLY | O_DIRECTORY) >= 0 }),
        ("use the network", { socket(AF_INET, Int32(SOCK_DGRAM.rawValue), 0) >= 0 }),
        ("signal other programs", { kill(getppid(), 0) == 0 }),
    ]

    /// In the child: a byte for each attempt.
    static func answer() -> [UInt8] { attempts.map { $0.succeeds() ? 1 : 0 } }

    static func run() -> Finding {
        let deeds: [String]
        do {
            let answer = try ConfinedDecoder().run(
                .decoder(), [DecoderJob.trial.rawValue], on: [], limit: attempts.count)
            guard answer.size == attempts.count else { throw PairSafeError.undecodable }
            deeds = answer.withBytes { zip(attempts, $0).filter { $1 != 0 }.map(\.0.deed) }
        } catch {
            return Finding(.confinement, .warning, "No picture can be shown.", advice: reasonForDoctor(error))
        }
        guard deeds.isEmpty else {
            return Finding(
                .confinement, .problem, "A confined decoder could still \(deeds.joined(separator: " and ")).",
                advice: "Something here only pretends to confine. View no item until you run pairsafe outside it.")
        }
        let success = "A decoder was kept from your files, the network and other programs."
        guard let lack = Landlock.state.lack else { return Finding(.confinement, .ok, success) }
        return Finding(
            .confinement, .warning,
            "\(lack.cause), so video, PDFs, scans and capture are refused. Pictures work. \(success)",
            advice: lack.remedy)
    }
}
