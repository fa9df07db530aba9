/// Our numbered requests, each with its reply once that has come. A reply to any other number counts for nothing.
package struct PendingReplies<Reply: Sendable>: Sendable {
    private var lastNumber: UInt32 = 0
    private var replies: [UInt32: Reply?] = [:]

    package init() {}

    package mutating func expect() -> UInt32 {
        lastNumber &+= 1
        replies[lastNumber] = .some(nil)
        return lastNumber
    }

    package mutating func receive(_ reply: Reply, to number: UInt32) {
        if case .some(nil) = replies[number] { replies[number] = reply }
    }

    package func reply(to number: UInt32) -> Reply? { replies[number] ?? nil }

    /// Returns the reply, if one had come.
    @discardableResult
    package mutating func forget(_ number: UInt32) -> Reply? { replies.removeValue(forKey: number) ?? nil }
}
