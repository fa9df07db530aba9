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

    var partner: String { items.partner }
    var keys: any KeySource { items.keys }
    var connection: Connection { conversation.connection }
    var person: any BlockingPerson { conversation.call.person }
    var scheduler: any Scheduler { conversation.call.scheduler }

    func noticeWaiting() { person.notice(.asked, "Waiting for \(partner) to agree...") }
}
