/// Sets the passphrase, the PINs, the decoy and the binding to a TPM.
struct GuardSettings: MachineOperation {
    let machine: MachineCore

    func guards() throws -> Guards {
        let note = try machine.keySlot().note()
        return Guards(hasPIN: note.pins != nil, hasDuressPassphrase: note.hasDuressPassphrase, hasDecoy: note.hasDecoy)
    }

    func changePassphrase(from old: Passphrase, to new: Passphrase) throws {
        try new.checkStrength()
        try machine.occupied { try machine.keySlot().changePassphrase(from: old.secret, to: new.secret) }
    }

    func setPIN(_ pin: PIN?) throws {
        try pin?.checkStrength()
        try machine.occupied { try machine.keySlot().setPIN(pin?.secret) }
    }

    func setDuressPIN(_ pin: PIN?) throws {
        try pin?.checkStrength()
        try machine.occupied { try machine.keySlot().setDuressPIN(pin?.secret) }
    }

    func setDuressPassphrase(_ passphrase: Passphrase?) throws {
        try passphrase?.checkStrength()
        try machine.occupied { try machine.keySlot().setDuressPassphrase(passphrase?.secret) }
    }

    func setDecoy(_ passphrase: Passphrase) throws {
        try passphrase.checkStrength()
        try machine.occupied { try machine.keySlot().setDecoy(passphrase.secret) }
    }

    func clearDecoy() throws { try machine.occupied { try machine.keySlot().clearDecoy() } }

    func setBoundToTPM(_ isBound: Bool, passphrase: Passphrase, others: [Passphrase]) throws {
        try machine.occupied {
            try machine.keySlot().setBinding(
                toChip: isBound, passphrase: passphrase.secret, others: others.map(\.secret))
        }
    }
}
