import PairSafeStore

/// Destroys halves and ends pairings. Lowering the risk takes one person.
struct Parting: MachineOperation {
    let machine: MachineCore

    func destroy(_ safe: SafeInfo) throws {
        try machine.occupied { try store.destroy([store.state.safe(safe).id]) }
    }

    func destroyAll() throws {
        try machine.occupied {
            try part(from: store.state.partners)
            try IntruderFiles(of: store).eraseAll()
        }
    }

    func unpair(_ name: String) throws {
        try machine.occupied {
            let partner = try store.state.partner(named: name)
            guard partner.standing == .leaving else { return try part(from: [partner]) }
            // Asked a second time, we stop waiting to tell them.
            try store.update { $0.partners.removeAll { $0.id == partner.id } }
        }
    }

    private func part(from partners: [KnownPartner]) throws {
        try store.destroy(partners.flatMap { store.state.safes(with: $0.id) }.map(\.id)) { state in
            for partner in partners { state.changePartner(partner.id) { $0.standing = .leaving } }
            state.partners.removeAll { record in partners.contains { $0.id == record.id && $0.standing == .gone } }
        }
    }
}
