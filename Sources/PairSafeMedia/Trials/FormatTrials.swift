import PairSafe

/// Gives each of the heavy libraries a few bytes, as viewing would, to learn whether this machine has it.
enum FormatTrials {
    static func run() -> [Finding] {
        let decoder = ConfinedDecoder()
        func file(_ start: String) -> ContentInMemory { ContentInMemory(taking: Array(start.utf8) + [0, 0, 0, 0]) }
        let framing = Framing(within: Extent(8, 8))
        let trials: [(purpose: String, attempt: () throws -> Any)] = [
            ("TIFF, BMP and JPEG XL pictures", { try decoder.picture(in: file("8BPS"), framing) }),
            ("raw photos", { try decoder.picture(in: file("IIRO"), framing) }),
            ("thumbnails of videos", { try VideoFrame.of(file(""), within: framing.box, decoder: decoder) }),
            ("dates outside EXIF data", { try ExifTool(decoder: decoder).report(on: file("")) }),
            ("office documents and zipped exports", { try OfficeDocument.text(of: file(""), decoder: decoder) }),
            (
                "PDFs with a password",
                { try ProtectedPDF(file(""), password: .generate(), decoder: decoder).picture(framing) }
            ),
        ]
        let lacks = trials.compactMap { purpose, attempt -> Finding? in
            guard case .failure(let error as PairSafeError) = Result(catching: attempt), error.isLackOfThisMachine
            else { return nil }
            return Finding(.formats, .warning, "This machine cannot read \(purpose).", advice: error.message)
        }
        let success = "The libraries for rarer pictures, videos, dates, documents and archives are here."
        return lacks.isEmpty ? [Finding(.formats, .ok, success)] : lacks
    }
}
