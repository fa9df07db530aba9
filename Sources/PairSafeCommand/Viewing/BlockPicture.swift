/// The picture that mpv draws in coloured blocks, rebuilt from its output.
///
/// mpv never gets the terminal: a hostile item could make it send codes that set the clipboard or type commands.
/// Only positions inside the picture, colours and blocks get through. A row that is drawn again before it was shown
/// replaces the old one, so a slow terminal drops frames.
struct BlockPicture {
    private static let escape: UInt8 = 0x1b
    private static let lowerHalfBlock: [UInt8] = Array("▄".utf8)
    private static let longestCode: Int = 24
    /// Two colours and a block.
    private static let mostBytesPerCell: Int = 48

    var size: (columns: Int, rows: Int)
    private var changedRows: [Int: [UInt8]] = [:]
    private var row: (number: Int, cellsLeft: Int)?
    private var rowBytes: [UInt8] = []
    /// What has followed the last escape, until that code ends.
    private var code: [UInt8]?

    init(size: (columns: Int, rows: Int)) { self.size = size }

    mutating func receive(_ bytes: [UInt8]) {
        for byte in bytes {
            if byte == Self.escape {
                code = []
            } else if code == nil {
                if byte == Self.lowerHalfBlock.last { addCell() }
            } else if code?.isEmpty == false, byte >= UInt8(ascii: "@") {
                if let code = code.take() { perform(code, endingIn: byte) }
            } else if code?.count == Self.longestCode {
                code = nil
            } else {
                code?.append(byte)
            }
        }
    }

    /// The rows that have changed, each as bytes for the terminal.
    mutating func takeChanges() -> [[UInt8]] {
        defer { changedRows = [:] }
        return changedRows.sorted { $0.key < $1.key }.map(\.value)
    }

    private mutating func addCell() {
        guard let left = row?.cellsLeft, left > 0 else { return }
        row?.cellsLeft = left - 1
        rowBytes += Self.lowerHalfBlock
    }

    private mutating func perform(_ code: [UInt8], endingIn letter: UInt8) {
        let parameters = code.dropFirst()
        let digitsAndSemicolon = UInt8(ascii: "0")...UInt8(ascii: ";")
        guard code.first == UInt8(ascii: "["), parameters.allSatisfy(digitsAndSemicolon.contains) else { return }
        if letter == UInt8(ascii: "f") || letter == UInt8(ascii: "H") {
            startRow(at: parameters)
        } else if letter == UInt8(ascii: "m"), let number = row?.number {
            if parameters.elementsEqual("0".utf8) {
                changedRows[number] = rowBytes + "\u{1b}[0m".utf8
                row = nil
            } else if rowBytes.count < size.columns * Self.mostBytesPerCell {
                rowBytes.append(Self.escape)
                rowBytes += code
                rowBytes.append(letter)
            }
        }
    }

    /// mpv counts rows and columns from 0, terminals from 1.
    private mutating func startRow(at parameters: ArraySlice<UInt8>) {
        let place = parameters.split(separator: UInt8(ascii: ";")).compactMap {
            Int(String(decoding: $0, as: UTF8.self))
        }
        row = nil
        guard place.count == 2, place[0] < size.rows, place[1] < size.columns else { return }
        row = (place[0], size.columns - place[1])
        rowBytes = Array("\u{1b}[\(place[0] + 1);\(place[1] + 1)H".utf8)
    }
}
