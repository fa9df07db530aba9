import PairSafeSystem

/// Passes signals, and the keys that stand for them, to whichever part of the program is in charge.
final class Interruptions: Sendable {
    enum Kind: Sendable { case interrupt, terminate, suspend }

    private let handler: Monitor<(@Sendable (Kind) -> Void)?> = Monitor(nil, on: SystemScheduler())

    func handle(with newHandler: @escaping @Sendable (Kind) -> Void) { handler.withLock { $0 = newHandler } }

    func send(_ kind: Kind) { handler.withLock { $0 }?(kind) }
}
