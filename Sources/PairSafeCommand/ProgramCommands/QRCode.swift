import PairSafe
import PairSafeMedia
import PairSafeSandbox
import PairSafeSystem

/// The code of a move, or a recovery card, as a picture: drawn by libqrencode, read by zbar.
enum QRCode {

    /// Two rows of modules to a row of text. The blocks are the light modules, unless they are to be ink on paper.
    static func rows(for text: String, areBlocksDark: Bool = false) -> [String]? {
        guard let code = QRModules(of: text) else { return nil }
        let (width, quietZone) = (code.width, QRModules.quietZone)
        func isBlock(_ column: Int, _ row: Int) -> Bool { code.isDark(column, row) == areBlocksDark }
        return stride(from: -quietZone, to: width + quietZone, by: 2).map { row in
            (-quietZone..<width + quietZone).map { column in
                isBlock(column, row) ? (isBlock(column, row + 1) ? "█" : "▀") : (isBlock(column, row + 1) ? "▄" : " ")
            }.joined()
        }
    }

    /// Reads six digits from a picture, or from the camera if there is none.
    static func scan(picture: [UInt8]?, within timeout: Duration) async throws -> String {
        let scanner = try startScanner(picture: picture)
        defer { scanner.stop() }
        let timer = Task {
            try await Task.sleep(for: timeout)
            scanner.stop()
        }
        defer { timer.cancel() }
        let (output, succeeded) = try await onOwnThread { scanner.finish(limit: 8_192) }
        let text = readable(output).trimmed
        if succeeded, text.utf8.count == 6, text.allSatisfy("0123456789".contains) { return text }
        let source = picture.map(readable) ?? "the camera"
        let problem =
            succeeded ? "The QR code from \(source) is not a move's." : "No QR code could be read from \(source)."
        let fault = picture == nil && !succeeded ? Camera.usual.fault : nil
        throw PairSafeError(
            .failed, "scan-failed", (fault ?? problem) + " Nothing was moved. Leave out --scan to type the code.")
    }

    private static func startScanner(picture: [UInt8]?) throws -> ChildProcess {
        // Without --nodbus, zbar announces what it reads to every program on the machine.
        var arguments = ["--quiet", "--raw", "--oneshot", "--nodbus", "-Sdisable", "-Sqrcode.enable"]
        var input: File?
        if let picture {
            do {
                input = try Folder.current.openForReading(picture, followingLink: true)
            } catch {
                throw PairSafeError(.failed, "scan-failed", "Cannot read \(readable(picture)): \(error).")
            }
            // Not by name: zbarimg would take some names for options, addresses or commands.
            arguments.append("/dev/stdin")
        } else if ThisProcess.environment("DISPLAY") == nil {
            arguments.append("--nodisplay")
        }
        let program = picture == nil ? "zbarcam" : "zbarimg"
        do {
            return try ChildProcess(program, arguments: arguments, input: input)
        } catch {
            let problem = error.isMissing ? "is missing" : "does not start (\(error))"
            throw PairSafeError(
                .failed, "missing-program",
                "\(program) \(problem). Leave out --scan to type the code, or install it. \(OptionalPart.zbar.remedy)")
        }
    }
}
