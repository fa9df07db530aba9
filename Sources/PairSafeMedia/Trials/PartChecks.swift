import PairSafe
import PairSafeSandbox

/// Tries the parts of the system that only some commands need, for `doctor`. Blocks.
package enum PartChecks {
    private struct Needed {
        let name: String
        let part: OptionalPart
        let purpose: String
        /// Throws unless it works in confinement. Nil for a program that is not confined.
        var trial: (@Sendable (Program) throws -> Void)?
    }

    private static let programs: [Needed] = [
        Needed(name: "mpv", part: .mpv, purpose: "playing video and sound", trial: starting(with: "--version")),
        Needed(name: "ffmpeg", part: .ffmpeg, purpose: "capture") { ffmpeg in
            guard try Capture.canEncodeVideo(with: ffmpeg) else { throw Capture.lackOfEncoder }
        },
        Needed(name: "pdftoppm", part: .poppler, purpose: "viewing and searching PDFs", trial: starting(with: "-v")),
        Needed(name: "tesseract", part: .tesseract, purpose: "searching scans and photos") { _ in
            _ = try TextRecogniser(decoder: ConfinedDecoder())
        },
        Needed(name: "fusermount3", part: .fuse, purpose: "mount"),
        Needed(name: "zbarimg", part: .zbar, purpose: "move send --scan"),
    ]

    package static func run(reporting report: (Finding) -> Void) {
        checkPrograms().forEach(report)
        report(ConfinementTrial.run())
        report(HEICTrial.run())
        report(tryFUSE())
        FormatTrials.run().forEach(report)
    }

    private static func checkPrograms() -> [Finding] {
        var (present, findings) = ([String](), [Finding]())
        for needed in programs {
            func warn(_ fault: String, _ advice: String) {
                let message = "\(needed.name) \(fault). Only \(needed.purpose) needs it."
                findings.append(Finding(.programs, .warning, message, advice: advice))
            }
            guard let program = try? Program(needed.name, from: needed.part) else {
                warn("is missing", needed.part.remedy)
                continue
            }
            present.append(needed.name)
            // The trial of confinement reports a lack of Landlock, once for all.
            guard Landlock.state == .present else { continue }
            do { try needed.trial?(program) } catch { warn("does not do all that it should", reasonForDoctor(error)) }
        }
        return (present.isEmpty ? [] : [Finding(.programs, .ok, "Found \(present.joined(separator: ", ")).")])
            + findings
    }

    private static func starting(with argument: String) -> @Sendable (Program) throws -> Void {
        { _ = try ConfinedDecoder().run($0, [argument], on: [], limit: 1 << 20) }
    }

    private static func tryFUSE() -> Finding {
        let text = Array("through FUSE".utf8)
        do {
            let file = try PrivateFile.open(ContentInMemory(taking: text), in: nil)
            guard try file.read(text.count, at: 0) == text else {
                throw PairSafeError(.failed, "mount-failed", "A mount gave other bytes than it was given.")
            }
            return Finding(.fuse, .ok, "A file was mounted and read back.")
        } catch {
            return Finding(.fuse, .warning, "Neither mount nor video and sound work.", advice: reasonForDoctor(error))
        }
    }
}

/// Our own samples are good, so a trial that cannot decode one must not blame it.
func reasonForDoctor(_ error: any Error) -> String {
    guard let error = error as? PairSafeError else { return "It failed: \(error)." }
    return error.cause == .undecodable ? "It failed on good input. Install its package again." : error.message
}
