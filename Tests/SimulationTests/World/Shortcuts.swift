import PairSafeCrypto
import PairSafeStore

@testable import PairSafe

/// Acts without waiting for the partner's changes, as release 1 does.
extension SafeSession {
    func addBlindly(_ name: String, as otherName: String? = nil) throws {
        var rest = content(of: name)[...]
        let listing = ItemMetadata(
            name: Array((otherName ?? name).utf8), size: rest.count, modifiedSeconds: 0, modifiedNanoseconds: 0,
            added: context.scheduler.date, adder: safe.side)
        try prepareAdding(1, during: conversation.call)
        let entry = try ItemWriter(store: store, keys: keys).stage(listing) { buffer in
            let part = rest.prefix(buffer.count)
            part.withUnsafeBytes { buffer.copyMemory(from: $0) }
            rest = rest.dropFirst(part.count)
            return part.count
        }
        try contents.commitAdded([(entry, listing)])
    }

    func removeBlindly(_ items: [Item]) throws {
        try keys.checkOpen()
        try contents.remove(items.compactMap { ItemID(hex: $0.id) }, announcing: true)
    }

    func editBlindly(_ old: Item, to text: String) throws {
        try addBlindly(text, as: readable(old.name))
        try removeBlindly([old])
    }
}

extension SafeSession {
    func unseenRemovals() throws -> [Item] {
        try catchUp()
        return try contents.unseenRemovals.items()
    }

    @discardableResult
    func bringBack() throws -> AddReport {
        let items = try unseenRemovals()
        return try life.perform(Cancellation()) { try Revival(session: self, call: $0).bringBack(items) }
    }

    func names() throws -> [String] { try items().map { readable($0.name) } }
}

extension Couple {
    /// Both open and do their part, and each stays until the other has finished.
    func meet(ana anas: @escaping (SafeSession) throws -> Void, ben bens: @escaping (SafeSession) throws -> Void) throws
    {
        var finished = 0
        try both { [self] run in
            let visit = try run.open()
            defer { while finished < 2 && visit.lockReason == nil { world.pass(.milliseconds(5)) } }
            defer { finished += 1 }
            try (run.life.host === ana ? anas : bens)(visit)
        }
    }
}

extension World {
    func pass(until isDone: () -> Bool) { while !isDone() { pass(.milliseconds(5)) } }
}

extension Host {
    func removeWhileClosed(_ ids: [String]) throws {
        try run { run in
            let machine = try run.machine()
            return try machine.remove(ids: ids, from: Machine(machine).safes[0])
        }
    }

    func messages(_ code: String) -> [String] {
        events.compactMap { if case .notice(code, let message) = $0 { message } else { nil } }
    }
}
