import PairSafe
import PairSafeSystem

/// Something to show, in both its forms. Its text is held unescaped, and escaped on the way out.
struct Output: Sendable {
    enum Tone: Sendable {
        case result, highlightedResult, picture
        case news, highlightedNews, warning, failure

        /// Results go to standard output, everything else to standard error.
        var isResult: Bool { self == .result || self == .highlightedResult || self == .picture }

        fileprivate var colour: String? {
            switch self {
            case .result, .news: nil
            case .highlightedResult, .highlightedNews: "1"
            case .picture: "38;5;231;48;5;16"  // True white on true black, whatever the theme.
            case .warning: "33"
            case .failure: "31"
            }
        }
    }

    /// Nil for headings and hints, which programs have no use for.
    let event: JSONEvent?
    let lines: [String]
    let tone: Tone
    /// True if it names no item, and so may be shown on the ordinary screen after a lock.
    var outlivesSafe: Bool = false

    init(_ event: JSONEvent?, _ lines: [String], tone: Tone = .result) {
        self.event = event
        self.lines = lines
        self.tone = tone
    }

    /// With a `width`, sentences are broken between words. Results are left whole, for copying.
    func appendText(to output: inout [UInt8], inColour: Bool, width: Int? = nil) {
        for line in lines {
            let rows = tone.isResult ? nil : width.map { wrappedAtSpaces(line, to: $0) }
            let text = rows?.joined(separator: "\n") ?? escapingHiddenCharacters(line)
            if inColour, let colour = tone.colour {
                output += "\u{1b}[\(colour)m\(text)\u{1b}[0m".utf8
            } else {
                output += text.utf8
            }
            output.append(UInt8(ascii: "\n"))
        }
    }
}

extension Output {
    static func notice(_ code: String, _ text: String, tone: Tone = .news) -> Output {
        Output(JSONEvent("notice", ["code": code, "message": text]), [text], tone: tone)
    }

    static func hint(_ text: String) -> Output { Output(nil, [text], tone: .news) }

    static func error(_ error: PairSafeError) -> Output {
        Output(JSONEvent("error", ["code": error.code, "message": error.message]), [error.message], tone: .failure)
    }

    static func verified(_ report: VerifyReport) -> Output {
        let event = JSONEvent(
            "verified", ["checked": report.checked, "repaired": report.repaired, "damaged": report.damaged])
        let findings = tally([(report.repaired, "repaired"), (report.damaged, "damaged")])
        let verdict = findings.isEmpty ? "nothing is damaged" : findings
        return Output(event, ["Checked \(counted(report.checked, "item")): \(verdict)."])
    }

    static func removed(_ count: Int) -> Output {
        Output(JSONEvent("removed", ["items": count]), ["Removed \(counted(count, "item"))."])
    }
}

extension BorrowedStream {
    var showsColour: Bool {
        isTerminal && ThisProcess.environment("NO_COLOR") == nil
            && ThisProcess.environment("TERM") != Array("dumb".utf8)
    }
}
