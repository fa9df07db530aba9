import PairSafeCrypto

/// Stands for a name, a size and a time of modification together.
package typealias FileStamp = Identifier<ImportFact>

/// One line of the import memory. It says nothing of where an item is now: the set knows that.
package enum ImportFact: Equatable, Sendable {
    case item(ItemID, ContentMark)
    /// The stamp is that of a file on this machine, with its whole path.
    case file(FileStamp, ContentMark)
    /// The stamp is that of a removed item, with the last part of its first name.
    case removed(ItemID, FileStamp)

    private enum Code: UInt8 {
        case item = 1
        case file, removed
    }

    /// A device that does not know a file's time says 1970 or 1980, in any time zone.
    private static let earliestRealTime: Int64 = 315_532_800 + 2 * 86_400

    /// Nil if the size or the time is one that devices give when they do not know.
    package static func stamp(name: ArraySlice<UInt8>, size: Int, seconds: Int64, nanoseconds: UInt32) -> FileStamp? {
        guard size > 0, seconds > earliestRealTime else { return nil }
        let text = ByteWriter.build { writer in
            writer.size(size)
            writer.integer(seconds)
            writer.integer(nanoseconds)
            writer.bytes(name)
        }
        return FileStamp(prefixOf: sha256(text))
    }

    package init(from reader: inout ByteReader) throws {
        switch try reader.code(Code.self) {
        case .item: self = .item(try reader.identifier(), try ContentMark(from: &reader))
        case .file: self = .file(try reader.identifier(), try ContentMark(from: &reader))
        case .removed: self = .removed(try reader.identifier(), try reader.identifier())
        }
    }

    package func write(to writer: inout ByteWriter) {
        switch self {
        case .item(let id, let content):
            writer.code(Code.item)
            writer.identifier(id)
            content.write(to: &writer)
        case .file(let stamp, let content):
            writer.code(Code.file)
            writer.identifier(stamp)
            content.write(to: &writer)
        case .removed(let id, let stamp):
            writer.code(Code.removed)
            writer.identifier(id)
            writer.identifier(stamp)
        }
    }
}
