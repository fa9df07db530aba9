/// A file that waits in a safe's inbox. Its name and content cannot be read until both people accept it.
public struct Drop: Equatable, Sendable {
    /// 32 hexadecimal digits.
    public let id: String
    /// Bytes on disk, padding included.
    public let size: Int
    /// When it was dropped, by its dropper's clock, in seconds since 1970.
    public let dropped: Int64
    /// True if this machine's person dropped it.
    public let isMine: Bool
}

extension Machine {
    /// Seals files, and folders under their own names, into a closed safe's inbox. Reading one then takes both halves.
    public func drop(_ paths: [[UInt8]], into safe: SafeInfo, person: any Person) async throws -> AddReport {
        try await run(Rendezvous(), person) { try $0.drop(paths, into: safe, call: $1) }
    }

    /// Discards, for good, all that this machine's person dropped and nobody has accepted. Returns how many.
    public func discardDrops(in safe: SafeInfo) async throws -> Int {
        try await run { try $0.discardDrops(in: safe) }
    }

    /// `read` may block, and returns 0 at the end.
    package func drop(
        named name: [UInt8], into safe: SafeInfo, person: any Person,
        read: @escaping @Sendable (_ into: UnsafeMutableRawBufferPointer, _ isCancelled: () -> Bool) throws -> Int
    ) async throws -> AddReport {
        try await run(Rendezvous(), person) { core, call in
            try core.drop(named: name, into: safe, cancellation: call.cancellation) {
                try read($0) { call.cancellation.isCancelled }
            }
        }
    }
}

extension OpenSafe {
    /// What waits in the inbox, oldest first.
    public func drops() throws -> [Drop] { try explained { try visit.drops() } }

    /// Says yes to all that waits, asks the partner if need be, and returns once every drop is an item.
    public func acceptDrops() async throws { try await run { try $0.acceptDrops(cancellation: $1) } }

    /// Discards drops for good, without asking. Only their dropper can.
    public func discard(_ drops: [Drop]) async throws { try await run { try $0.discard(drops, cancellation: $1) } }
}
