import CSodium
import Synchronization

/// True once libsodium is ready. Whatever needs its randomness or its allocator reads this first.
let isSodiumReady: Bool = sodium_init() >= 0

/// Memory that is locked against swapping, left out of dumps, fenced by guard pages and wiped on release.
enum GuardedMemory {
    /// Keys share pages: a mapping each would be slow, and would soon pass the limit on locked memory.
    private static let slotSize: Int = 64
    private static let slotsPerSlab: Int = 256
    private static let freeSlots: Mutex<[UInt]> = Mutex([])

    static func allocate(_ count: Int) -> UnsafeMutableRawPointer {
        guard count <= slotSize else { return map(count) }
        let address = freeSlots.withLock { slots in
            if slots.isEmpty {
                let slab = UInt(bitPattern: map(slotSize * slotsPerSlab))
                slots = (0..<slotsPerSlab).map { slab + UInt($0 * slotSize) }
            }
            return slots.removeLast()
        }
        guard let slot = UnsafeMutableRawPointer(bitPattern: address) else { fatalError("a slot has no address") }
        return slot
    }

    static func release(_ start: UnsafeMutableRawPointer, count: Int) {
        guard count <= slotSize else { return sodium_free(start) }
        sodium_memzero(start, slotSize)
        let address = UInt(bitPattern: start)
        freeSlots.withLock { $0.append(address) }
    }

    private static func map(_ count: Int) -> UnsafeMutableRawPointer {
        guard isSodiumReady, let start = sodium_malloc(count) else { fatalError("no guarded memory left for a key") }
        sodium_memzero(start, count)
        return start
    }
}
