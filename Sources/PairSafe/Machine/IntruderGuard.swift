import PairSafeStore

/// An unlocked machine's side of the photos that wrong secrets bring about.
struct IntruderGuard: MachineOperation {
    let machine: MachineCore

    private var files: IntruderFiles { IntruderFiles(of: store) }

    func turnOn(_ settings: IntruderSettings) throws {
        let key = try machine.keySlot().intruderKey.publicKey
        try machine.occupied {
            try files.turnOn(IntruderWatch(key: key, threshold: settings.threshold, input: settings.input))
        }
    }

    func turnOff() throws { try machine.occupied { try files.turnOff() } }
    func erasePhotos() throws { try machine.occupied { try files.erasePhotos() } }
    func photoIDs() throws -> [String] { try files.photoIDs() }

    /// Nil if it is damaged, or sealed to another key.
    func photo(_ id: String) throws -> IntruderPhoto? {
        do { return try files.photo(id, key: machine.keySlot().intruderKey) } catch StoreError.damaged { return nil }
    }

    func settings() throws -> IntruderSettings? {
        try own { try files.watch() }.map { try IntruderSettings(threshold: $0.threshold, input: $0.input) }
    }

    func takeNews() throws -> IntruderNews? {
        switch try own({ try files.noteUnlock() })?.news {
        case .photo?: .photo
        case .cameraFailed?: .cameraFailed
        case .none?, nil: nil
        }
    }

    /// Anyone who reaches the disk can write a watch, with a key of their own.
    private func own(_ read: () throws -> IntruderWatch?) throws -> IntruderWatch? {
        do {
            guard let watch = try read() else { return nil }
            if try watch.key == machine.keySlot().intruderKey.publicKey { return watch }
        } catch StoreError.damaged {}
        throw PairSafeError(
            .damaged, "intruder-damaged",
            "The settings for photos of intruders are damaged or were altered, so you get none. "
                + "Run \"pairsafe intruder on\" again, or \"pairsafe intruder off\".")
    }
}
