import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Finds a known partner, takes in a new machine of theirs if need be, and trades agendas.
final class PartnerSearch {
    private let search: PeerFinder
    private let call: CallContext
    /// Only people who came to open a safe are there to be asked about a downgrade.
    private let isOpening: Bool
    let words: WordsBudget

    init(machine: MachineCore, call: CallContext, isOpening: Bool = false, words: WordsBudget = WordsBudget()) {
        search = PeerFinder(for: .meet, call: call, in: machine.environment)
        self.call = call
        self.isOpening = isOpening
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
            } catch ConnectionEnd.aborted(.weaker) where isOpening {
                search.ignore(found.conversation.session.peer)
            }
        }
    }

    func find(on machine: MachineCore, among partners: [KnownPartner]) throws -> PeerFinder.Found {
        try words.check()
        let links = partners.flatMap { partner in
            partner.links.map { Recognition.Candidate(partner: partner.id, link: $0, protection: partner.protection) }
        }
        return try search.next(among: PeerFinder.Partners(identity: machine.identityKey(), links: links))
    }

    func meet(_ found: PeerFinder.Found, on machine: MachineCore, purpose: (PartnerID) throws -> Agenda.Purpose) throws
        -> Meeting
    {
        let conversation = found.conversation
        return try conversation.guarded {
            let gate = DowngradeGate(found, on: machine)
            try gate.refuseIfWeaker(unlessOpening: isOpening)
            let partner: PartnerID
            if let index = found.recognition?.proven {
                try gate.askIfWeaker(comparing: words)
                partner = found.links[index].partner
                conversation.connection.trust()
                try machine.store.record(conversation.session.protection, of: partner)
                try machine.store.keepOnly(found.links[index].link, of: partner)
            } else {
                try words.compare(in: conversation, because: .newMachine)
                try gate.askIfWeaker(comparing: nil)
                partner = try relink(found.sharedLinks, mayLower: gate.isWeaker, on: machine, in: conversation)
            }
            return try Meeting(
                machine: machine, conversation: conversation, partner: partner, purpose: purpose(partner),
                hasComparedWords: found.recognition?.proven == nil)
        }
    }

    /// The old link stays, needing words, until the other machine has said that the new one is durable.
    private func relink(
        _ shared: PeerFinder.Links, mayLower: Bool, on machine: MachineCore, in conversation: Conversation
    ) throws
        -> PartnerID
    {
        let (introduction, link) = try machine.introduce(in: conversation)
        let protection = conversation.session.protection
        var formerName: String?
        let partner = try machine.store.update { state in
            let id = state.link(
                link, name: introduction.name, replacing: shared.map(\.partner), keeping: shared.map(\.link))
            state.changePartner(id) { $0.protection = mayLower ? protection : max($0.protection, protection) }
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
        guard machine.store.state.partner(partner)?.protection == protection else {
            // The link has merged in a higher record. The next connection finds itself weaker, and asks.
            conversation.connection.close()
            throw ConnectionEnd.left
        }
        return partner
    }
}
