/// The codes and cards in what a person typed or saved. They are found by their checksums, so headings, QR codes,
/// spacing and line breaks may lie anywhere around and among them.
package struct Transcription {
    /// Something that looks like a code or a card, and fails its checksum.
    package struct Typo: Equatable, Sendable {
        package let line: Int
        /// Nil unless it starts as a card does.
        package let card: Int?
    }

    package static let mostBytes: Int = 128 << 10

    /// Where a symbol stood.
    private struct Place {
        let line: Int
        let startsWord: Bool
        let isDigit: Bool
        var isUnderstood: Bool = false
    }

    package private(set) var code: Secret?
    package private(set) var shares: [Share] = []
    package private(set) var typos: [Typo] = []
    private var places: [Place] = []

    package init(_ input: UnsafeRawBufferPointer) throws(PassphraseText.Fault) {
        guard input.count <= Self.mostBytes else { throw .tooLong }
        let symbols = readSymbols(of: try PassphraseText.decode(input))
        let starts = places.indices.compactMap { index in
            symbols.withBytes { Share.number(startingAt: index, of: $0) }.map { (index: index, number: $0) }
        }
        for (index, _) in starts where index + Share.length <= places.count {
            guard let share = Share.parse(symbols.slice(index..<(index + Share.length))) else { continue }
            shares.append(share)
            understand(index..<(index + Share.length))
        }
        findCode(in: symbols)
        typos = starts.filter { places[$0.index].startsWord && !places[$0.index].isUnderstood }
            .map { Typo(line: places[$0.index].line, card: $0.number) }
        findOtherTypos()
    }

    private mutating func readSymbols(of text: Secret) -> Secret {
        var places: [Place] = []
        let symbols = Secret(count: text.count) { output in
            text.withBytes { bytes in
                var (line, previous, isInWord) = (1, UInt8(0), false)
                for byte in bytes {
                    if byte == 0x0d || (byte == 0x0a && previous != 0x0d) { line += 1 }
                    let value = Spelling.value(of: byte)
                    if let value {
                        output[places.count] = value
                        places.append(Place(line: line, startsWord: !isInWord, isDigit: byte <= 0x39))
                    }
                    (previous, isInWord) = (byte, value != nil)
                }
            }
        }
        self.places = places
        return symbols
    }

    private mutating func findCode(in symbols: Secret) {
        for start in places.indices.dropLast(Spelling.codeLength - 1) where places[start].startsWord {
            let end = start + Spelling.codeLength
            guard !places[start].isUnderstood, end == places.count || places[end].startsWord,
                let found = Spelling.payload(of: symbols.slice(start..<end), label: .recoveryCode)
            else { continue }
            code = found
            return understand(start..<end)
        }
    }

    /// A long line is no prose if it has many digits, or comes in groups of four, or in one piece.
    private mutating func findOtherTypos() {
        let named = Set(typos.map(\.line))
        for (line, rest) in Dictionary(grouping: places.filter { !$0.isUnderstood }, by: \.line) {
            guard !named.contains(line), rest.count >= 30 else { continue }
            let words = rest.split(whereSeparator: \.startsWord).map { $0.count + 1 }
            if rest.count(where: \.isDigit) >= 6 || words.count(where: { $0 == 4 }) >= 7
                || words.contains(where: { $0 >= 30 })
            {
                typos.append(Typo(line: line, card: nil))
            }
        }
        typos.sort { $0.line < $1.line }
    }

    private mutating func understand(_ range: Range<Int>) {
        for index in range { places[index].isUnderstood = true }
    }
}
