/// What a record says of its item. A kind that we do not know is carried and otherwise ignored.
package struct RecordKind: RawRepresentable, Hashable, Sendable {
    package static let name: RecordKind = RecordKind(rawValue: 1)
    package static let trash: RecordKind = RecordKind(rawValue: 2)
    /// Names the earlier versions of a note that this item takes the place of.
    package static let edition: RecordKind = RecordKind(rawValue: 5)
    /// How a person has turned a picture.
    package static let rotation: RecordKind = RecordKind(rawValue: 6)
    /// When a person, or an export, says that it was taken.
    package static let date: RecordKind = RecordKind(rawValue: 7)
    /// The kinds that show in lists.
    package static let listed: [RecordKind] = [
        name, trash, albums(by: .initiator), albums(by: .responder), edition, rotation, date,
    ]

    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }

    /// Each side has a kind of its own, so that neither's filing supersedes the other's.
    package static func albums(by side: Side) -> RecordKind { RecordKind(rawValue: 2 + side.rawValue) }

    /// Such a record is made from the content, and takes the content key to open.
    package var isDerived: Bool { rawValue >= 128 }
}

/// What can be worked out from an item's content, and kept as a record under its content key.
package enum DerivedKind: UInt8, CaseIterable, Sendable {
    /// The words in it.
    case text = 128
    /// A perceptual hash and the size in pixels.
    case looks = 129
    /// The date in a photograph's EXIF data.
    case taken = 130
    /// Any other date that a picture or video states, and its length.
    case facts = 131

    package var recordKind: RecordKind { RecordKind(rawValue: rawValue) }
}
