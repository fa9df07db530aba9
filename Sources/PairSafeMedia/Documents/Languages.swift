/// The languages that this machine's tesseract has.
package struct Languages: Sendable {
    /// Each language slows recognition down, so from this many on a page gets only those of its own script.
    private static let mostAtOnce: Int = 5
    /// By tesseract's names, the most widely read first. All others are taken to be in Latin letters.
    private static let byScript: [String: [String]] = [
        "Han": ["chi_sim", "chi_tra", "jpn", "kor"], "Japanese": ["jpn", "jpn_vert"], "Katakana": ["jpn"],
        "Hiragana": ["jpn"],
        "Korean": ["kor"], "Hangul": ["kor"], "Cyrillic": ["rus", "ukr", "bul", "srp", "bel", "kaz", "mkd", "mon"],
        "Arabic": ["ara", "fas", "urd", "pus"], "Devanagari": ["hin", "mar", "nep", "san"], "Greek": ["ell", "grc"],
        "Hebrew": ["heb", "yid"], "Thai": ["tha"], "Bengali": ["ben", "asm"], "Tamil": ["tam"], "Telugu": ["tel"],
        "Kannada": ["kan"], "Malayalam": ["mal"], "Armenian": ["hye"], "Georgian": ["kat"], "Ethiopic": ["amh", "tir"],
    ]
    private static let widestInLatin: [String] = ["eng", "spa", "fra", "deu", "por", "ita"]

    private let names: [String]
    /// With this it also reads a page that lies on its side or its head.
    let canDetectScript: Bool

    package init(installed: [String]) {
        (names, canDetectScript) = (installed.filter { $0 != "osd" }, installed.contains("osd"))
    }

    var isEmpty: Bool { names.isEmpty }
    var needsScript: Bool { names.count > Self.mostAtOnce && canDetectScript }

    /// A bit for each language, of 60. Two that share one only miss a second reading.
    package var marks: UInt64 {
        names.reduce(0) { marks, name in marks | 1 << name.utf8.reduce(0) { ($0 * 31 + UInt64($1)) % 59 } }
    }

    package func choice(forScript script: String?) -> [String] {
        guard names.count > Self.mostAtOnce else { return names }
        let latin = names.filter { name in
            !Self.byScript.values.contains {
                $0.contains(String(name.prefix(7))) || $0.contains(String(name.prefix(3)))
            }
        }
        let own = script.flatMap { Self.byScript[$0] }?.filter(names.contains) ?? []
        let wanted =
            own.isEmpty
            ? Self.widestInLatin.filter(latin.contains) + latin.filter { !Self.widestInLatin.contains($0) }
            : own + latin.filter { $0 == "eng" }
        return Array((wanted.isEmpty ? names : wanted).prefix(Self.mostAtOnce))
    }
}
