import TestSupport
import Testing

@testable import PairSafe
@testable import PairSafeBrowsing
@testable import PairSafeMedia

private func date(_ parts: Int...) -> DateTaken { DateTaken(parts: parts)! }

@Suite struct DatingTests {
    @Test(arguments: [
        ("IMG-20190714-WA0001.jpg", "2019-07-14 00:00:00"), ("PXL_20190714_122056789.MP.jpg", "2019-07-14 12:20:56"),
        ("Screenshot 2019-07-14 at 1.05.09\u{202f}PM.png", "2019-07-14 13:05:09"),
        ("VID20190714122056.mp4", "2019-07-14 12:20:56"),
        ("signal-2019-07-14-122056.jpg", "2019-07-14 12:20:56"), ("2019-07-14 1234.jpg", "2019-07-14 00:00:00"),
        ("DSC_2019.jpg", nil), ("120190714.jpg", nil), ("20190231.jpg", nil), ("20990714.jpg", nil),
    ])
    func aNameIsRead(name: String, text: String?) {
        #expect(NamedDate.of(Array(name.utf8)[...], latest: date(2030))?.text == text)
    }

    @Test func theSourcesCountInTheirOrder() {
        func source(_ stated: DateSource?, _ given: GivenDate?, _ name: String = "20180101.jpg") -> DateSource? {
            Dating.of(
                stated: stated.map { (date(2019, 7, 14, 12), $0) }, given: given, name: Array(name.utf8), now: 1 << 31)?
                .source
        }
        #expect(source(.exif, GivenDate(date(2019, 7, 14), by: .person)) == .person)
        #expect(source(.exif, GivenDate(date(2019, 7, 14, 10), by: .export)) == .exif)
        #expect(source(.exif, GivenDate(date(1987), by: .export)) == .sidecar)
        #expect(
            [source(.gps, nil), source(.edited, nil), source(.edited, nil, "a.jpg"), source(nil, nil, "a.jpg")] == [
                .gps, .name, .edited, nil,
            ])
    }

    @Test(arguments: 1...30) func aReportInAnyOrderGivesTheSameRecord(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let lines = [
            "EXIF\tDateTimeOriginal\t0000:00:00 00:00:00", "XMP\tDateCreated\t2019:07:14 12:20-05:00",
            "EXIF\tCreateDate\t2020:01:01 00:00:00",
            "QuickTime\tCreateDate\t1904:01:01 00:00:00", "QuickTime\tDuration\t2.5", "A\tDuration\tinf",
            String(decoding: random.bytes(40), as: UTF8.self),
        ]
        let facts = TagReport((["12.57"] + lines.shuffled(using: &random)).joined(separator: "\n")).facts
        #expect(
            facts.stated?.date == date(2019, 7, 14, 12, 20) && facts.milliseconds == 2_500
                && facts.reader == 0x1_0000 + 1_257)
        #expect(try MediaFacts(payload: facts.payload) == facts)
        #expect(throws: (any Error).self) { try MediaFacts(payload: facts.payload.dropLast(1 + seed % 14)) }
    }

    @Test(arguments: 1...30) func aDateReadsBackAsItIsShown(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let made = try #require(DateTaken(secondsSince1970: Int64(random.next() >> 32)))
        #expect(try DateTaken(typed: made.text) == made)
        #expect(GivenDate(payload: GivenDate(made, by: .person).payload)?.date == made)
        #expect(NamedDate.of(Array("IMG_".utf8)[...] + made.digits, latest: nil) == (made < date(2100) ? made : nil))
    }

    @Test(arguments: ["", "14.07.2019", "2019-02-30", "2019-07-14 12", "July", "2019-07-14 25:00", "٢٠١٩"])
    func whatIsNoDateIsRefused(text: String) {
        #expect(throws: PairSafeError.self) { try DateTaken(typed: text) }
    }
}
