import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Finds a known partner, takes in a new machine of theirs if need be, and trades agendas.
final class PartnerSearch {
    private let search: PeerFinder
    private let call: CallContext
    let words: WordsBudget

    init(machine: MachineCore, call: CallContext, words: WordsBudget = WordsBudget()) {
        search = PeerFinder(for: .meet, call: call, network: machine.environment.network)
        self.call = call
        self.words = words
    }

    deinit { search.stop() }

    func ignore(_ meeting: Meeting) { search.ignore(meeting.conversation.session.peer) }

    /// `purpose` gives what we want of whichever partner comes. A connection that breaks off this early is no failure.
    func next(
        on machine: MachineCore, among partners: () throws -> [KnownPartner],
        purpose: (PartnerID) throws -> Agenda.Purpose
    ) throws -> Meeting {
        while true {
            let found = try find(on: machine, among: partners())
            do {
                return try meet(found, on: machine, purpose: purpose)
            } catch  where isBreakOff(error) || error as? ConnectionEnd == .aborted(.cancelled) {
                // The partner's `sync --watch` may have given way to the very command that we are waiting for.
                continue
            }
        }
    }

    func find(on machine: MachineCore, among partners: [KnownPartner]) throws -> PeerFinder.Found {
        try words.check()
        let links = partners.flatMap { partner in partner.links.map { (partner: partner.id, link: $0) } }
        return try search.next(among: PeerFinder.Partners(identity: machine.identityKey(), links: links))
    }

    func meet(_ found: PeerFinder.Found, on machine: MachineCore, purpose: (PartnerID) throws -> Agenda.Purpose) throws
        -> Meeting
    {
        let conversation = found.conversation
        return try conversation.guarded {
            let partner: PartnerID
            if let index = found.recognition?.proven {
                partner = found.links[index].partner
                conversation.connection.trust()
                try machine.store.keepOnly(found.links[index].link, of: partner)
            } else {
                partner = try relink(
                    found.recognition?.shared.map { found.links[$0] } ?? [], on: machine, in: conversation)
            }
            return try Meeting(
                machine: machine, conversation: conversation, partner: partner, purpose: purpose(partner),
                hasComparedWords: found.recognition?.proven == nil)
        }
    }

    /// The old link stays, needing words, until the other machine has said that the new one is durable.
    private func relink(_ shared: PeerFinder.Links, on machine: MachineCore, in conversation: Conversation) throws
        -> PartnerID
    {
        try words.compare(in: conversation, because: .newMachine)
        let (introduction, link) = try machine.introduce(in: conversation)
        var formerName: String?
        let partner = try machine.store.update { state in
            let id = state.link(
                link, name: introduction.name, replacing: shared.map(\.partner), keeping: shared.map(\.link))
            for safe in state.safes(with: id) { state.changeSafe(safe.id) { $0.advisesRekey = true } }
            let before = state.partner(id)?.name
            if state.rename(id, to: introduction.name) { formerName = before }
            return id
        }
        if let formerName {
            call.person.notice(.partnerRenamed, "\(formerName) is now called \(introduction.name).")
        }
        try conversation.exchange(.stored)
        try machine.store.keepOnly(link, of: partner)
        return partner
    }
}

/// Counts one command's comparisons of words between partners that did not end in two yeses.
final class WordsBudget {
    private var failures: Int = 0

    func check() throws {
        guard failures < Timing.attempts else { throw PairSafeError.tooManyAttempts }
    }

    func compare(in conversation: Conversation, because reason: WordsReason) throws {
        try check()
        failures += 1
        do {
            let words = try conversation.run(
                WordsExchange(session: conversation.session), until: conversation.call.deadline)
            try conversation.compare(words, because: reason)
        } catch  where isBreakOff(error) {
            conversation.call.person.noticeBrokenAttempt()
            throw error
        }
        failures -= 1
    }
}
