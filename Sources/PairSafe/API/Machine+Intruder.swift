import PairSafeStore

/// Photos of whoever gives wrong secrets. A decoy has its own settings and photos, and sees no others.
extension Machine {
    /// Nil turns it off, and keeps the photos.
    package func setIntruderSettings(_ settings: IntruderSettings?) async throws {
        try await run { core in
            let intruderGuard = IntruderGuard(machine: core)
            if let settings { try intruderGuard.turnOn(settings) } else { try intruderGuard.turnOff() }
        }
    }

    package func intruderSettings() async throws -> IntruderSettings? {
        try await run { try IntruderGuard(machine: $0).settings() }
    }

    /// Call after each unlock: it also starts the count of wrong secrets afresh.
    package func takeIntruderNews() async throws -> IntruderNews? {
        try await run { try IntruderGuard(machine: $0).takeNews() }
    }

    package func intruderPhotoIDs() async throws -> [String] {
        try await run { try IntruderGuard(machine: $0).photoIDs() }
    }

    /// Lends the JPEG and its date, and then wipes it. Nil if the photo is damaged.
    package func withIntruderPhoto<Value: Sendable>(
        _ id: String, _ body: @escaping @Sendable (UnsafeRawBufferPointer, _ date: Int64) throws -> Value
    ) async throws -> Value? {
        try await run { core in
            try IntruderGuard(machine: core).photo(id).map { photo in try photo.withPicture { try body($0, photo.date) }
            }
        }
    }

    package func eraseIntruderPhotos() async throws { try await run { try IntruderGuard(machine: $0).erasePhotos() } }
}
