import PairSafeBase
import PairSafeSystem

/// Where the files of items and records differ from the ledger. A safe in good order costs no memory for each file.
struct FileCensus {
    private static let batchSize: Int = 1024

    /// Held by the ledger, without a file.
    private(set) var absent: [ItemID] = []
    /// Files that the ledger does not list as held.
    private(set) var unrecorded: [ItemID] = []

    init(of index: ItemIndex, in folder: String, on disk: any Disk) throws {
        for (name, holdsRecords) in [("items", false), ("records", true)] {
            func forEachFile(_ take: (ItemID) -> Void) throws {
                try disk.forEachID(in: "\(folder)/\(name)") { if $0.isRecord == holdsRecords { take($0) } }
            }
            var (found, batch): (Int, [ItemID]) = (0, [])
            func countBatch() {
                for (id, standing) in zip(batch, index.standings(of: batch)) {
                    if standing == .held { found += 1 } else { unrecorded.append(id) }
                }
                batch.removeAll(keepingCapacity: true)
            }
            try forEachFile {
                batch.append($0)
                if batch.count == Self.batchSize { countBatch() }
            }
            countBatch()
            guard found != index.heldCount(ofRecords: holdsRecords) else { continue }
            var present: Set<ItemID> = []
            try forEachFile { present.insert($0) }
            absent += (holdsRecords ? index.recordIDs(.held) : index.ids(.held)).filter { !present.contains($0) }
        }
        unrecorded = Set(unrecorded).sorted()
    }
}
