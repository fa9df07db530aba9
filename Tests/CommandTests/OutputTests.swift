import Foundation
import PairSafe
import Testing

@testable import PairSafe
@testable import PairSafeBrowsing
@testable import PairSafeCommand

private func json(_ event: JSONEvent?) -> String {
    var line: [UInt8] = []
    event?.appendLine(to: &line)
    return String(decoding: line, as: UTF8.self)
}

@Suite struct OutputTests {
    @Test(arguments: [
        ("\u{1b}[2J", #"\x1b[2J"#), ("a\r\nb\t", #"a\r\nb\t"#), ("\u{7f}\u{9b}", #"\x7f\u009b"#),
        ("\u{202e}\u{2066}\u{200b}\u{2028}\u{feff}\u{3164}", #"\u202e\u2066\u200b\u2028\ufeff\u3164"#),
        ("\u{e0041}", #"\U000e0041"#), ("cafe\u{301} 日本 ❤\u{fe0f}", "cafe\u{301} 日本 ❤\u{fe0f}"),
    ])
    func controlsNeverReachTheTerminal(text: String, shown: String) {
        var output: [UInt8] = []
        Output(nil, [text]).appendText(to: &output, inColour: false)
        #expect(output == bytes(shown + "\n"))
    }

    @Test func jsonIsOnePrintableLineThatParsesBack() throws {
        let text = "\"\\/\0\n\u{1b}\u{7f}\u{85}\u{202e}\u{e0041}é😀"
        let line = json(JSONEvent("notice", ["message": text, "count": -1, "ok": true, "words": ["a", "b"]]))
        #expect(line.unicodeScalars.filter(\.isHiddenOrControl) == ["\n"])
        let parsed = try #require(try JSONSerialization.jsonObject(with: Data(line.utf8)) as? [String: Any])
        #expect(parsed["event"] as? String == "notice")
        #expect(parsed["message"] as? String == text)
        #expect(parsed["count"] as? Int == -1)
        #expect(parsed["words"] as? [String] == ["a", "b"])
    }

    @Test func onlyANameThatIsNotUTF8ComesWithItsBytes() throws {
        let listing = ItemRows(
            tree: ItemTree([item(bytes("a")), item([0x61, 0xff])]), partner: "ben", isLong: false)
        let lines = listing.tree.items.map { json(listing.row(for: $0).event) }
        #expect(!lines[0].contains("name_hex"))
        #expect(lines[1].contains(#""name_hex":"61ff""#))
    }

    @Test(arguments: [
        (999, "999 B"), (1_000, "1.0 kB"), (98_400_000, "98 MB"), (999_600, "1.0 MB"), (Int.max, "9.2 EB"),
    ])
    func sizes(count: Int, text: String) {
        #expect(byteCount(count) == text)
    }

    @Test func absurdSizesAndDatesDoNotTrap() {
        #expect([Int.max, 1].clampedSum == .max)
        #expect(localDate(.max) == "unknown date")
    }

    @Test func progressShowsRateAndTimeLeft() {
        func progress(_ done: Int) -> TransferProgress {
            TransferProgress(activity: .partnerAdding, items: 214, done: done, total: 400_000_000)
        }
        var meter = ProgressBar(progress(0), at: .seconds(7))
        meter.record(progress(100_000_000), at: .seconds(8))
        #expect(
            meter.line(partner: "ana", width: 79)
                == "ana is adding 214 items  [#####...............]  25%  100 MB/s  3 s")
        #expect(meter.line(partner: "ana", width: 50) == "ana is adding 214 items  25%  100 MB/s  3 s")
    }

    @Test(
        arguments: [
            (.adding, "Adding"), (.exporting, "Exporting"), (.verifying, "Checking"), (.backingUp, "Backing up"),
            (.restoring, "Restoring"), (.reading, "Reading"), (.sending, "Sending"), (.receiving, "Receiving"),
        ] as [(TransferProgress.Activity, String)])
    func progressNamesItsWork(activity: TransferProgress.Activity, verb: String) {
        let bar = ProgressBar(TransferProgress(activity: activity, items: 2, done: 0, total: 1), at: .zero)
        #expect(bar.line(partner: nil, width: 30) == "\(verb) 2 items  0%")
    }

    @Test func rowsAreMeasuredAfterEscaping() {
        #expect(wrapped("ab\u{1b}cd", to: 4) == [#"ab\x"#, "1bcd"])
    }

    @Test func sentencesBreakBetweenWords() {
        #expect(wrappedAtSpaces("one two a\nb 0123456789", to: 8) == ["one two", #"a\nb"#, "01234567", "89"])
    }

    @Test func thePagerStaysInsideItsText() {
        var pager = Pager(rows: (1...25).map(String.init))
        let keys: [RawScreen.Key] = [.up, .character(" "), .pageDown, .down, .character("b"), .end]
        let tops = keys.map { pager.handle($0, height: 10) ? pager.top : nil }
        #expect(tops == [0, 10, 15, 15, 5, 15])
        #expect(pager.handle(.character(" "), height: 10) == false)
    }
}
