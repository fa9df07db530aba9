import PairSafeStore

extension MachineCore {
    package func guards() throws -> Guards {
        let note = try seat().note()
        return Guards(hasPIN: note.pins != nil, hasDuressPassphrase: note.hasDuressPassphrase, hasDecoy: note.hasDecoy)
    }

    package func changePassphrase(from old: Passphrase, to new: Passphrase) throws {
        try new.checkStrength()
        try occupied { try seat().changePassphrase(from: old.secret, to: new.secret) }
    }

    package func setPIN(_ pin: PIN?) throws {
        try pin?.checkStrength()
        try occupied { try seat().setPIN(pin?.secret) }
    }

    /// For the PINs that a move brings.
    func adopt(_ pins: PINHashes, telling attendant: any Attendant) throws {
        if try seat().adopt(pins) {
            attendant.notice("pin-moved", "This machine now asks for the old machine's PIN.")
        } else {
            attendant.notice("pin-kept", "This machine keeps its own PIN; no PIN of the old machine's works here.")
        }
    }

    package func setDuressPIN(_ pin: PIN?) throws {
        try pin?.checkStrength()
        try occupied { try seat().setDuressPIN(pin?.secret) }
    }

    package func setDuressPassphrase(_ passphrase: Passphrase?) throws {
        try passphrase?.checkStrength()
        try occupied { try seat().setDuressPassphrase(passphrase?.secret) }
    }

    package func setDecoy(_ passphrase: Passphrase) throws {
        try passphrase.checkStrength()
        try occupied { try seat().setDecoy(passphrase.secret) }
    }

    package func clearDecoy() throws { try occupied { try seat().clearDecoy() } }

    package func setBoundToTPM(_ isBound: Bool, passphrase: Passphrase, others: [Passphrase]) throws {
        try occupied {
            try seat().setBinding(toChip: isBound, passphrase: passphrase.secret, others: others.map(\.secret))
        }
    }
}
