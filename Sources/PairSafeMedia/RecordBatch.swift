import Glibc
import PairSafe
import PairSafeBase
import PairSafeSystem

/// Gathers records of what was derived from items, since each write ends in a flush.
package final class RecordBatch {
    private static let longestWait: Duration = .milliseconds(500)
    private static let mostRecords: Int = 256

    private let kind: DerivedKind
    private let safe: OpenSafe
    private var records: [(kind: DerivedKind, payload: [UInt8], item: Item)] = []
    private var lastWrite: Duration = SystemScheduler().now

    package init(of kind: DerivedKind, in safe: OpenSafe) {
        self.kind = kind
        self.safe = safe
    }

    /// Wipes the payload once it is written.
    package func add(_ payload: consuming [UInt8], for item: Item) {
        records.append((kind, consume payload, item))
        if records.count == Self.mostRecords || SystemScheduler().now > lastWrite + Self.longestWait { flush() }
    }

    /// A record that cannot be stored, on a full disk for one, is simply made again at the next opening.
    package func flush() {
        guard !records.isEmpty else { return }
        try? safe.storeDerived(records)
        for index in records.indices {
            let count = records[index].payload.count
            explicit_bzero(&records[index].payload, count)
        }
        (records, lastWrite) = ([], SystemScheduler().now)
    }
}

extension OpenSafe {
    /// Nil if there is none, or it cannot be read.
    package func record(_ kind: DerivedKind, of item: Item) -> ContentInMemory? {
        guard hasDerived(kind, of: item), let payload = try? derived(kind, of: item) else { return nil }
        return ContentInMemory(taking: consume payload)
    }
}
