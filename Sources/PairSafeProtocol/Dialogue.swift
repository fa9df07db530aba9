/// A short exchange of messages, as a value: messages in, messages and a result out. A throw is final.
package protocol Dialogue {
    associatedtype Outcome

    /// What to send before anything is received.
    var opening: [Message] { get }

    mutating func receive(_ message: Message) throws -> Turn<Outcome>
}

package struct Turn<Outcome> {
    package let replies: [Message]
    /// Set by the turn that ends the dialogue.
    package let outcome: Outcome?

    init(replies: [Message] = [], outcome: Outcome? = nil) {
        self.replies = replies
        self.outcome = outcome
    }
}
