import PairSafeCrypto

/// Asks for the partner's parts of some items' keys, in a strict safe.
package enum PartRequest: Equatable, Sendable {
    package static let mostParts: Int = 4096

    package struct Read: Equatable, Sendable {
        package let id: ItemID
        package let epoch: UInt32

        package init(id: ItemID, epoch: UInt32) {
            self.id = id
            self.epoch = epoch
        }
    }

    /// For new items. It names no ID, so it cannot be a read in disguise.
    case add(epoch: UInt32, counters: Range<Int>)
    /// `batch` counts these and all that the same command will go on to ask for, so that one yes can cover them.
    case read([Read], batch: Int)

    init(from reader: inout ByteReader) throws {
        if try reader.flag() {
            let reads = try reader.list(atMost: Self.mostParts) {
                Read(id: try $0.identifier(), epoch: try $0.integer())
            }
            self = .read(reads, batch: try reader.size())
        } else {
            let (epoch, first, count) = (try reader.integer(UInt32.self), try reader.size(), try reader.size())
            guard count <= Self.mostParts else { throw EncodingFault() }
            self = .add(epoch: epoch, counters: first..<(first + count))
        }
    }

    func write(to writer: inout ByteWriter) {
        switch self {
        case .add(let epoch, let counters):
            writer.flag(false)
            writer.integer(epoch)
            writer.size(counters.lowerBound)
            writer.size(counters.count)
        case .read(let reads, let batch):
            writer.flag(true)
            writer.list(reads) { writer, read in
                writer.identifier(read.id)
                writer.integer(read.epoch)
            }
            writer.size(batch)
        }
    }
}

extension Session {
    /// Nobody chooses a new item's ID in a strict safe, and no earlier connection can have given this one.
    package func newItemID(by adder: Role, counter: Int) -> ItemID {
        let suffix = ByteWriter.build {
            $0.code(adder)
            $0.size(counter)
            $0.bytes(Label.item.bytes)
        }
        return ItemID(itemFrom: sha256(transcript + suffix))
    }

    /// Binds a wrapped part to its item and its sender.
    package func partHeader(item: ItemID, by role: Role) -> [UInt8] { [role.rawValue] + item.bytes + Label.item.bytes }
}
