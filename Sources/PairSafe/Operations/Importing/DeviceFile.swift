import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// One pass over a file that may be on a phone or a camera, or in an archive. Such a file can be read only from start
/// to end, and the size and time that it states may be wrong, or change as it is read.
final class DeviceFile {
    private let source: SourceFile
    private let member: (facts: ImportPlan.Member, read: ImportPlan.Member.Reader)?
    private let marker: ContentMarker = ContentMarker(withDigest: true)

    init(_ found: SourceWalk.Source) throws {
        source = try SourceFile(found)
        member = try found.member.map { member in (member, try Self.unpacking(member.open)) }
    }

    /// Of the archive, for a member of one.
    var status: FileStatus { source.status }

    func listing(named name: [UInt8], added: Int64, by adder: Side) -> ItemMetadata {
        member.map { ItemMetadata(of: $0.facts, named: name, added: added, by: adder) }
            ?? source.listing(named: name, added: added, by: adder)
    }

    /// Returns 0 at the end.
    func read(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
        let count =
            try member.map { member in try Self.unpacking { try member.read(buffer) } } ?? source.readOn(into: buffer)
        marker.add(.init(rebasing: buffer[..<count]))
        return count
    }

    /// Call at the end. A file is steady if it had the size and time that it stated, from first to last.
    func finish() -> (content: ContentMark, isSteady: Bool) {
        let content = marker.finish()
        return (content, content.size == (member?.facts.size ?? status.size) && source.isUnchanged)
    }

    private static func unpacking<Value>(_ work: () throws -> Value) throws -> Value {
        do {
            return try work()
        } catch let error as PairSafeError where error.kind == .failed {
            throw Unusable(reason: error.message)
        }
    }
}
