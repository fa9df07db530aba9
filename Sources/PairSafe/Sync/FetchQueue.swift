import PairSafeBase
import PairSafeProtocol

/// What is still to be asked for, in the order in which it matters.
struct FetchQueue {
    enum Lane: Int, CaseIterable {
        /// What changes how the safe looks: names, albums, the trash and notes. Commands wait for these.
        case urgent
        case small
        case bulk

        /// `isAlone` is for an item that was announced by itself or as an edition, as a note is.
        init(for entry: SetEntry, isAlone: Bool) {
            if entry.id.isRecord {
                self = entry.id.isListedRecord ? .urgent : .bulk
            } else {
                self = !entry.couldBeNote ? .bulk : isAlone ? .urgent : .small
            }
        }
    }

    private var lanes: [Queue<SetEntry>] = Lane.allCases.map { _ in Queue() }

    func isEmpty(_ lane: Lane) -> Bool { lanes[lane.rawValue].isEmpty }

    mutating func append(_ entry: SetEntry, to lane: Lane) { lanes[lane.rawValue].append(entry) }

    mutating func popFirst(of lane: Lane) -> SetEntry? { lanes[lane.rawValue].popFirst() }
}

extension SetEntry {
    /// A stored note is at most this much larger than its text: padding, and a list section with the longest name.
    private static let noteOverhead: Int = 12 << 10

    var couldBeNote: Bool { !id.isRecord && !isRemoval && size <= Limits.noteBytes + Self.noteOverhead }
}
