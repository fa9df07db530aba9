import PairSafe

package enum SpareCopies {
    /// What may go to the trash if the first of each group is to stay. While the person was deciding, the partner may
    /// have thrown away that very one; then the rest of its group stays.
    package static func of(_ groups: [[Item]], in safe: OpenSafe) async throws -> [Item] {
        try await safe.catchUp()
        let present = Set(try safe.items().lazy.map(\.id))
        return groups.filter { $0.first.map { present.contains($0.id) } == true }.flatMap { $0.dropFirst() }
            .filter { present.contains($0.id) }
    }
}
