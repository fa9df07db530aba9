import PairSafeStore

extension MachineCore {
    package func guards() throws -> Guards {
        let note = try keySlot().note()
        return Guards(hasPIN: note.pins != nil, hasDuressPassphrase: note.hasDuressPassphrase, hasDecoy: note.hasDecoy)
    }

    package func changePassphrase(from old: Passphrase, to new: Passphrase) throws {
        try new.checkStrength()
        try occupied { try keySlot().changePassphrase(from: old.secret, to: new.secret) }
    }

    package func setPIN(_ pin: PIN?) throws {
        try pin?.checkStrength()
        try occupied { try keySlot().setPIN(pin?.secret) }
    }

    /// For the PINs that a move brings.
    func adopt(_ pins: PINHashes, telling person: any BlockingPerson) throws {
        if try keySlot().adopt(pins) {
            person.notice("pin-moved", "This machine now asks for the old machine's PIN.")
        } else {
            person.notice("pin-kept", "This machine keeps its own PIN; no PIN of the old machine's works here.")
        }
    }

    package func setDuressPIN(_ pin: PIN?) throws {
        try pin?.checkStrength()
        try occupied { try keySlot().setDuressPIN(pin?.secret) }
    }

    package func setDuressPassphrase(_ passphrase: Passphrase?) throws {
        try passphrase?.checkStrength()
        try occupied { try keySlot().setDuressPassphrase(passphrase?.secret) }
    }

    package func setDecoy(_ passphrase: Passphrase) throws {
        try passphrase.checkStrength()
        try occupied { try keySlot().setDecoy(passphrase.secret) }
    }

    package func clearDecoy() throws { try occupied { try keySlot().clearDecoy() } }

    package func setBoundToTPM(_ isBound: Bool, passphrase: Passphrase, others: [Passphrase]) throws {
        try occupied {
            try keySlot().setBinding(toChip: isBound, passphrase: passphrase.secret, others: others.map(\.secret))
        }
    }
}
