import PairSafeProtocol

/// Checks the link, from both ends, before a safe with the nearby rule is created or opened.
struct NearbyGate {
    let meeting: Meeting

    func requireShortLink() throws {
        if let fault = try fault() { throw NearbyWording.tooFar(because: fault) }
    }

    /// Words with both yeses open the safe on any link. Returns whether they were compared.
    func pass(to safe: String, orCompare words: WordsBudget) throws -> Bool {
        guard meeting.conversation.session.features.contains(.nearby) else {
            throw NearbyWording.unknown(to: meeting.partner.name, holding: safe)
        }
        guard let fault = try fault() else { return false }
        meeting.person.notice(
            .notNearby,
            "\(safe) is meant to open only nearby, and \(fault). Confirming the words opens it all the same.")
        try words.compare(in: meeting.conversation, because: .notNearby, asking: .wordsFromAfar)
        return true
    }

    private func fault() throws -> String? {
        let (conversation, connection) = (meeting.conversation, meeting.conversation.connection)
        connection.startPulses()
        try conversation.exchange(.ready)
        let ours = NearbyWording.fault(try connection.nearbyProbe.run(on: connection))
        connection.send(.verdict(ours == nil))
        guard case .verdict(let hasPassedThere) = try conversation.receive() else { throw ProtocolError.outOfTurn }
        return ours ?? (hasPassedThere ? nil : "the link failed the check on \(meeting.partner.name)'s machine")
    }
}
