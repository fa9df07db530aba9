import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// What the parts of one session share.
struct SessionContext: Sendable {
    let safe: KnownSafe
    let store: MachineStore
    let conversation: Conversation
    let items: ItemSet
    let life: SessionLife
    let meter: ProgressMeter
    let rekeyAdvice: [String]
    let lackOfPostQuantum: String?
    let keptHalves: KeptHalves
    /// The count of the partner's reads from before a failed link, if this is a reopening.
    let earlierReads: ReadBudget?

    var partner: String { items.partner }
    var keys: any KeySource { items.keys }
    var connection: Connection { conversation.connection }
    var person: any BlockingPerson { conversation.call.person }
    var scheduler: any Scheduler { conversation.call.scheduler }

    func noticeWaiting() { person.notice(.asked, "Waiting for \(partner) to agree...") }
}
