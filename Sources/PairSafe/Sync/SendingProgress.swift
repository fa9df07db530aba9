import PairSafeBase

/// How far sending is. The other machine asks for a little at a time, so the total is what it is expected to ask for.
struct SendingProgress {
    private var tally: Tally
    /// The bytes that are still to go, of each item.
    private var remaining: [ItemID: Int] = [:]
    private(set) var isUnderWay: Bool = false

    init(on meter: ProgressMeter) { tally = Tally(.sending, on: meter) }

    mutating func expect(_ id: ItemID, bytes: Int) {
        guard !id.isRecord, remaining[id] == nil else { return }
        remaining[id] = bytes
        tally.items += 1
        tally.total = min(tally.total + bytes, .max / 2)
    }

    mutating func advance(_ id: ItemID, leaving bytes: Int) {
        guard let before = remaining[id] else { return }
        isUnderWay = true
        tally.advance(by: max(before - bytes, 0))
        remaining[id] = bytes > 0 ? bytes : nil
        if remaining.isEmpty { finish() }
    }

    /// For items that will not be asked for, or cannot be sent.
    mutating func drop(_ ids: some Sequence<ItemID>) {
        guard !remaining.isEmpty else { return }
        for id in ids {
            guard let bytes = remaining.removeValue(forKey: id) else { continue }
            tally.items -= 1
            tally.total -= bytes
        }
        if remaining.isEmpty { finish() }
    }

    mutating func finish() {
        tally.finish()
        (remaining, isUnderWay) = ([:], false)
    }
}
