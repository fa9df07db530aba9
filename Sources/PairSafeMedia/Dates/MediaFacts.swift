import PairSafe
import PairSafeBase

/// Where the date of a picture or video comes from, the most trusted first.
package enum DateSource: String, CaseIterable, Comparable, Sendable {
    case person, exif, metadata, digitised, video, gps, sidecar, name, edited

    package static func < (left: DateSource, right: DateSource) -> Bool {
        allCases.prefix { $0 != right }.contains(left)
    }
}

/// What a picture or video says about itself.
package struct MediaFacts: Equatable, Sendable {
    /// Rises when pairsafe learns to find a date that it missed before.
    static let edition: UInt8 = 1
    /// A record names each by its place here, from 1.
    private static let storedSources: [DateSource] = [.exif, .metadata, .digitised, .video, .gps, .edited]

    /// The video header and GPS keep universal time, and the others that of the camera's clock.
    package var stated: (date: DateTaken, source: DateSource)? {
        get { date.map { ($0, source) } }
        set { (date, source) = (newValue?.date, newValue?.source ?? .exif) }
    }
    /// 0 for a picture.
    package var milliseconds: UInt32 = 0
    /// Not kept in a record.
    package var hasPlace: Bool = false
    /// Ours, and ExifTool's version in hundredths. A later reader may find a date where this one found none.
    package var reader: UInt32 = 0
    private var date: DateTaken?
    private var source: DateSource = .exif

    package init() {}

    package init(payload: [UInt8]) throws {
        try ByteReader.parse(payload[...]) { fields in
            (reader, milliseconds) = (try fields.integer(), try fields.integer())
            let place = Int(try fields.integer(UInt8.self))
            guard place > 0 else { return }
            guard place <= Self.storedSources.count, let date = DateTaken(digits: fields.rest()) else {
                throw EncodingFault()
            }
            stated = (date, Self.storedSources[place - 1])
        }
    }

    package var payload: [UInt8] {
        ByteWriter.build { writer in
            writer.integer(reader)
            writer.integer(milliseconds)
            writer.integer(UInt8(stated.flatMap { Self.storedSources.firstIndex(of: $0.source) }.map { $0 + 1 } ?? 0))
            writer.bytes(date?.digits ?? [])
        }
    }

    /// As this machine's clock would show it.
    package var taken: (date: DateTaken, source: DateSource)? {
        guard let (date, source) = stated else { return nil }
        return ([.video, .gps].contains(source) ? DateTaken(secondsSince1970: date.seconds) ?? date : date, source)
    }
}
