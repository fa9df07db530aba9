import PairSafeBase
import PairSafeProtocol

/// Asks the partner's machine for its parts in a strict safe, and the partner too if that says so.
struct PartFetcher: PartSupplier {
    private let context: SessionContext
    private let permissions: Permissions
    private let replies: Guarded<PendingReplies<[[UInt8]?]>>

    init(_ context: SessionContext, permissions: Permissions) {
        (self.context, self.permissions, replies) = (context, permissions, Guarded(PendingReplies(), by: context.life))
    }

    func receive(_ wrapped: [[UInt8]?], number: UInt32) { replies.update { $0.receive(wrapped, to: number) } }
    func noteRead(_ ids: [ItemID]) { context.items.log.note(.read, by: .you, context.items.catalog.named(ids)) }

    func parts(forNew ids: [ItemID], asking request: PartRequest, during call: CallContext) throws -> [[UInt8]?] {
        // These were reserved before this look, and the message loop notes before it looks, so one sees a clash.
        guard context.items.look({ index in ids.allSatisfy { index.standing(of: $0) == nil } }) else {
            context.life.lock(because: .connectionLost)
            throw ProtocolError.outOfTurn
        }
        return try ask(request, during: call)
    }

    func parts(for reads: [PartRequest.Read], batch: Int, during call: CallContext?) throws -> [[UInt8]?] {
        let call = call ?? context.conversation.call
        if case let wrapped = try ask(.read(reads, batch: batch), during: call), !wrapped.isEmpty { return wrapped }
        try permissions.request(
            .read(count: batch, first: reads.prefix(Request.mostItemsNamed).map(\.id)), during: call)
        if case let wrapped = try ask(.read(reads, batch: batch), during: call), !wrapped.isEmpty { return wrapped }
        throw PairSafeError(.refused, .declined, "\(context.partner) has lowered the limit on reads.")
    }

    private func ask(_ request: PartRequest, during call: CallContext) throws -> [[UInt8]?] {
        let number = replies.update { $0.expect() }
        defer { replies.update { $0.forget(number) } }
        context.connection.send(.wantParts(number, request))
        guard let answer = try replies.hear(until: call.deadline, during: call, { $0.reply(to: number) }) else {
            throw PairSafeError.unanswered
        }
        return answer
    }
}
