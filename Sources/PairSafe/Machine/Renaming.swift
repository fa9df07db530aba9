import PairSafeStore

/// Names are this machine's own. Partners know each other and their safes by keys, so a new name needs nobody's yes.
struct Renaming: MachineOperation {
    let machine: MachineCore

    func rename(_ info: SafeInfo, to name: String) throws {
        try change(to: name) { state in
            let safe = try state.safe(info)
            guard !state.safes(with: safe.partner).contains(where: { $0.name == name && $0.id != safe.id }) else {
                throw Self.taken("You already share a safe named \(name) with \(info.partner).")
            }
            state.changeSafe(safe.id) { $0.name = name }
        }
    }

    func renamePartner(_ old: String, to name: String) throws {
        try change(to: name) { state in
            let partner = try state.partner(named: old)
            guard !state.partners.contains(where: { $0.name == name && $0.id != partner.id }) else {
                throw Self.taken("Another partner is named \(name).")
            }
            state.changePartner(partner.id) { $0.name = name }
        }
    }

    func renameOwner(to name: String) throws { try change(to: name) { $0.name = name } }

    private func change(to name: String, _ body: (inout MachineState) throws -> Void) throws {
        try checkPersonOrSafeName(name)
        try machine.occupied { try store.update(body) }
    }

    private static func taken(_ text: String) -> PairSafeError {
        PairSafeError(.failed, "name-taken", text + " Nothing was changed.")
    }
}
