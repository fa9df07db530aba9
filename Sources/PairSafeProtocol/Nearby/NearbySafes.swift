import PairSafeCrypto

/// Which of an agenda's safes open only nearby. It goes beside the agenda, whose layout is release 1's.
package struct NearbySafes: Equatable, Sendable {
    package let ids: [SafeID]
    /// The safe that the sender came to create.
    package let includesNew: Bool

    package init(ids: [SafeID], includesNew: Bool) { (self.ids, self.includesNew) = (ids, includesNew) }

    init(from reader: inout ByteReader) throws {
        self.init(ids: try reader.list(atMost: Limits.safes) { try $0.identifier() }, includesNew: try reader.flag())
    }

    func write(to writer: inout ByteWriter) {
        writer.list(ids) { $0.identifier($1) }
        writer.flag(includesNew)
    }

    /// The agenda as its sender meant it.
    package func applied(to agenda: Agenda) -> Agenda {
        guard case .create(let name, var rules, let unfinished) = agenda.purpose else { return agenda }
        rules.isNearby = includesNew
        return Agenda(
            purpose: .create(name: name, rules: rules, unfinished: unfinished), safes: agenda.safes,
            destroyed: agenda.destroyed, isLeaving: agenda.isLeaving)
    }
}
