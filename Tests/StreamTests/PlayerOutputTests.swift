import Testing

@testable import PairSafeCommand
@testable import PairSafeMedia

private func drawing(of output: String) -> [String] {
    var picture = BlockPicture(size: (columns: 2, rows: 2))
    for byte in output.utf8 { picture.receive([byte]) }
    return picture.takeChanges().map { String(decoding: $0, as: UTF8.self) }
}

@Test func onlyColoursAndBlocksReachTheTerminal() {
    let output = "\u{1b}[0;0f\u{1b}]52;c;eA==\u{07}\u{1b}[6nrm\r\u{1b}[48;5;196m▄\u{1b}[>4;2m\u{1b}[0m"
    #expect(drawing(of: output) == ["\u{1b}[1;1H\u{1b}[48;5;196m▄\u{1b}[0m"])
}

@Test func nothingIsDrawnOutsideThePicture() {
    #expect(drawing(of: "\u{1b}[2;0f▄\u{1b}[0m\u{1b}[1;1f▄▄▄\u{1b}[0m") == ["\u{1b}[2;2H▄\u{1b}[0m"])
}

@Test func aNewerRowReplacesOneThatWasNotShown() {
    #expect(drawing(of: "\u{1b}[0;0f▄\u{1b}[0m\u{1b}[0;0f▄▄\u{1b}[0m") == ["\u{1b}[1;1H▄▄\u{1b}[0m"])
}

@Test(arguments: ["nan", "inf", "1e300", "\"text\""])
func anAbsurdPositionIsIgnored(_ absurd: String) {
    var playback = Playback()
    for data in ["1.5", absurd] {
        playback.receive(Array(#"{"event":"property-change","id":1,"name":"time-pos","data":\#(data)}"#.utf8)[...])
    }
    #expect(playback.position == 1.5)
}
