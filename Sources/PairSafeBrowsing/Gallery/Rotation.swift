import PairSafe
import PairSafeMedia

package enum Rotation {
    /// Refuses an item on which the turn would not show. Finding that out is a read of it.
    package static func turn(_ item: Item, byQuarterTurns turns: Int, in safe: OpenSafe) async throws {
        switch try await safe.readInBulk({ _ in try safe.reader(of: item, isForThumbnail: true).kind() }) {
        case .picture, .pdf: try await safe.rotate([item], byQuarterTurns: turns)
        case .office, .video, .sound, .text, .unknown:
            throw PairSafeError.usage("Only pictures and PDFs can be turned.")
        }
    }
}
