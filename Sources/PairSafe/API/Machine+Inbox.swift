extension Machine {
    /// Seals files, and folders under their own names, into a closed safe's inbox. Reading one then takes both halves.
    public func drop(_ paths: [[UInt8]], into safe: SafeInfo, person: any Person) async throws -> AddReport {
        try await run(Rendezvous(), person) { try Dropping(machine: $0).drop(paths, into: safe, call: $1) }
    }

    /// Discards, for good, all that this machine's person dropped and nobody has accepted. Returns how many.
    public func discardDrops(in safe: SafeInfo) async throws -> Int {
        try await run { try Dropping(machine: $0).discardDrops(in: safe) }
    }

    /// `read` may block, and returns 0 at the end.
    package func drop(
        named name: [UInt8], into safe: SafeInfo, person: any Person,
        read: @escaping @Sendable (_ into: UnsafeMutableRawBufferPointer, _ isCancelled: () -> Bool) throws -> Int
    ) async throws -> AddReport {
        try await run(Rendezvous(), person) { core, call in
            try Dropping(machine: core).drop(named: name, into: safe, cancellation: call.cancellation) {
                try read($0) { call.cancellation.isCancelled }
            }
        }
    }
}
