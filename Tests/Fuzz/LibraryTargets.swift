import Glibc
import PairSafe
import PairSafeSystem

@testable import PairSafeBrowsing
@testable import PairSafeMedia
@testable import PairSafeSandbox

/// Dates, office documents and exports.
extension Target {
    static func library() -> [Target] { [dates(), office(), sidecar(), archive()] }

    /// Records, ExifTool's reports, names and typed dates.
    private static func dates() -> Target {
        let report = "12.57\nQuickTime\tCreateDate\t2019:07:14 12:20:56\nQuickTime\tDuration\t1.5\n"
        let seeds = [
            bytes(report), TagReport(report).facts.payload, [1] + bytes("20190714122056"),
            bytes("IMG_20190714_122056.jpg"),
            bytes("sunday july 14,2019 12:20 pm gmt"),
        ]
        return Target(name: "dates", seeds: seeds) { input in
            let text = String(decoding: input, as: UTF8.self)
            var facts = TagReport(text).facts
            facts.hasPlace = false
            check((try? MediaFacts(payload: facts.payload)) == facts, "a report's facts read back")
            if let read = try? MediaFacts(payload: input) {
                check(read.payload == input, "facts are written as they were read")
            }
            let given = GivenDate(payload: input)
            check(given?.payload ?? input == input, "a given date is written as it was read")
            _ = Dating.of(stated: facts.taken, given: given, name: input, now: 1 << 31)
            _ = (AppleExport.date(text), try? DateTaken(typed: text), Companions.agree(facts, facts))
        }
    }

    private static func office() -> Target {
        let seeds = [
            "<sst><si><t>a</t></si><row><c t=\"s\"><v>0</v></c><c><v>1</v></c></row></sst>",
            "<a><text:p>a<text:s/>b</text:p><w:p><w:t>c</w:t><w:tab/></w:p></a>",
        ]
        return Target(name: "office", seeds: seeds.map(bytes)) { input in
            guard OfficeMarkup().read(input, isStringTable: false) else { throw Refused() }
        }
    }

    /// A sidecar, or what a child that it has taken over may answer; and the same bytes as a name.
    private static func sidecar() -> Target {
        let seeds = [
            [0] + bytes(#"{"title":"a/b","photoTakenTime":{"timestamp":"1563106856"},"favorited":true}"#),
            [1] + bytes("imgName,favorite,originalCreationDate\na.jpg,yes,\"Sunday July 14,2019 12:20 PM GMT\"\n"),
            bytes("Google Photos/Rome/a.jpg.supplemental-me(1).json"),
        ]
        return Target(name: "sidecar", seeds: seeds) { input in
            let parsed = SidecarTable.answer(for: ContentInMemory(taking: input)).withBytes(SidecarTable.rows)
            for rows in [parsed, input.withUnsafeBytes(SidecarTable.rows)] {
                var (takeout, apple, name) = (Takeout(), AppleExport(), Array(input.prefix(300)))
                _ = (
                    takeout.takeSidecar(rows, named: name), takeout.takeAlbum(rows, named: name),
                    apple.take(rows, named: name)
                )
                let albums = takeout.notes(for: name).albums + apple.notes(for: name, hasNamesakes: false).albums
                check(
                    albums.allSatisfy { (1...255).contains($0.count) && !$0.contains(0x2f) },
                    "an album has a usable name")
                var names = SidecarNames<Int>()
                names.add(1, at: name)
                _ = names.value(for: name.dropLast(5))
            }
        }
    }

    /// What a child that an archive has taken over may say.
    private static func archive() -> Target {
        func numbers(_ values: Int...) -> [UInt8] { values.withUnsafeBytes { Array($0) } }
        let member = numbers(0, 2, 7, 3) + bytes("a/b") + numbers(2) + bytes("hi") + numbers(0)
        let end = numbers(ArchiveWalk.News.end.rawValue, 0, 0, 0)
        return Target(name: "archive", seeds: [member + end, numbers(0, -1, 7, 1) + bytes("z") + member + end + end]) {
            input in
            var reading: File?
            do {
                let pipe = try makePipe()
                try input.withUnsafeBytes { try BorrowedStream(pipe.writing.descriptor).write($0) }
                reading = pipe.reading
            }
            guard let reading else { return }
            let cursor = ArchiveCursor(
                streams: (try File.null(), reading), archiveSize: 0, entering: { $0.last == UInt8(ascii: "z") },
                finish: { nil })
            while let entry = try cursor.next() {
                let size = try cursor.drain()
                check(entry.fault != nil || entry.size ?? size == size, "a member has the size that it states")
            }
        }
    }
}
