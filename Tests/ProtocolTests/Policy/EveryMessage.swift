import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

/// Gives every type of message to a copy of each state. Those that are not `understood` must be refused.
func expectOnly<State>(
    _ understood: (Message) -> Bool, in states: [State], receive: (inout State, Message) throws -> Void
) throws {
    let messages = try Message.oneOfEach()
    #expect(messages.count(where: understood) > 0)
    for (number, state) in states.enumerated() {
        for message in messages {
            var copy = state
            if understood(message) {
                #expect(throws: Never.self, "state \(number)") { try receive(&copy, message) }
            } else {
                #expect(throws: ProtocolError.outOfTurn, "state \(number)") { try receive(&copy, message) }
            }
        }
    }
}

func ids(_ numbers: ClosedRange<UInt64>) -> [ItemID] { numbers.map { ItemID(high: $0, low: 0) } }

extension Holdings {
    init(held: [ItemID] = [], removed: [ItemID] = [], isInboxEmpty: Bool = true) {
        self.init()
        (self.held, self.removed, self.isInboxEmpty) = (Set(held), Set(removed), isInboxEmpty)
    }
}
