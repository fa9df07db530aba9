/// Bytes that go in and come out in pieces of unrelated sizes, copied only where a piece spans two.
struct ByteQueue {
    private(set) var count: Int = 0
    private var pieces: Queue<ArraySlice<UInt8>> = Queue()

    mutating func append(_ bytes: ArraySlice<UInt8>) {
        count += bytes.count
        pieces.append(bytes)
    }

    /// Stops at the end of a large piece, so that neither this queue nor the receiver's has to join two.
    mutating func take(atMost limit: Int) -> ArraySlice<UInt8> {
        let first = pieces.first?.count ?? 0
        return take(first * 2 > limit ? min(first, limit) : limit)
    }

    /// Takes `wanted` bytes, or all if there are fewer.
    mutating func take(_ wanted: Int) -> ArraySlice<UInt8> {
        let total = min(wanted, count)
        count -= total
        var taken: [UInt8] = []
        while taken.count < total, let piece = pieces.popFirst() {
            let part = piece.prefix(total - taken.count)
            if part.count < piece.count { pieces.prepend(piece.dropFirst(part.count)) }
            if part.count == total { return part }
            taken.reserveCapacity(total)
            taken += part
        }
        return taken[...]
    }
}
