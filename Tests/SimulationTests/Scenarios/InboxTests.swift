import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import Testing

@testable import PairSafe

extension Host {
    func drop(_ name: String) throws {
        try run { run in
            let machine = try run.machine()
            var rest = content(of: name)[...]
            let safe = try Machine(machine).safe(named: "holiday")
            return try machine.drop(named: Array(name.utf8), into: safe, cancellation: Cancellation()) { buffer in
                let part = rest.prefix(buffer.count)
                part.withUnsafeBytes { buffer.copyMemory(from: $0) }
                rest = rest.dropFirst(part.count)
                return part.count
            }
        }
    }

    func inbox<Value>(_ body: @escaping (Inbox, KnownSafe, Half) throws -> Value) throws -> Value {
        try run { run in
            let machine = try run.machine()
            let safe = machine.store.state.safes[0]
            return try body(machine.store.inbox(of: safe.id), safe, machine.halves(of: safe)[0].half)
        }
    }

    /// Leaves a drop as a crash would, just after it became the safe's only item. Returns that item.
    fileprivate func stopWhileAccepting(_ name: String) throws -> ItemID {
        let item = try #require(run { try $0.heldItems() }.first.flatMap(ItemID.init(hex:)))
        try drop(name)
        try inbox { inbox, _, half in
            try inbox.beginAccepting(inbox.ids[0], receipt: DropSeal.receipt(for: inbox.ids[0], half: half), as: item)
        }
        return item
    }
}

@Suite struct InboxTests {
    /// The item is removed wherever it exists after the mishap, so that skipping a duplicate cannot hide a second one.
    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk], [false, true])
    func aDropBecomesExactlyOneItem(_ mishap: Mishap, removesWhileClosed: Bool) throws {
        var (step, wasStruck) = (0, true)
        while wasStruck {
            step += 1
            try withCouple(items: [], options: SafeOptions(isStrict: step % 2 == 0), seed: step) { couple throws in
                try couple.ana.drop("ticket-700")
                try couple.syncClosed()
                let partner = couple.ben.start { try $0.open().waitUntilLocked() }
                couple.ana.nextFate = (mishap, step)
                let dropper = couple.ana.start { try $0.open().acceptDrops(cancellation: Cancellation()) }
                _ = (dropper.result(), partner.result())
                wasStruck = dropper.life.wasStruck
                couple.ana.drive.isFull = false
                var removed = 0
                if removesWhileClosed {
                    removed = try couple.ana.run { run in
                        let machine = try run.machine()
                        return try machine.remove(ids: Array(run.heldItems()), from: Machine(machine).safes[0])
                    }
                } else {
                    try couple.visit { visit throws in
                        try visit.sync()
                        removed = try visit.items().count
                        try visit.remove(visit.items(), cancellation: Cancellation())
                    }
                }
                try couple.visit { try $0.acceptDrops(cancellation: Cancellation()) }
                #expect(try removed + couple.names().count == 1, "step \(step)")
                #expect((couple.ana.files(in: "inbox/items") + couple.ben.files(in: "inbox/items")).isEmpty)
            }
        }
        #expect(step > 20)
    }

    @Test(arguments: [false, true]) func aDropOutlivesThePartnersWordOnItsItem(isRemoval: Bool) throws {
        try withCouple(items: []) { couple throws in
            try couple.ana.drop("ticket-700")
            let item = ItemID.random()
            try couple.ana.inbox { inbox, _, half in
                try inbox.beginAccepting(
                    inbox.ids[0], receipt: DropSeal.receipt(for: inbox.ids[0], half: half), as: item)
            }
            try couple.ana.run { run in
                let store = try run.machine().store
                let items = try store.items(of: store.state.safes[0].id)
                try items.note([SetEntry(id: item, size: 900)])
                if isRemoval { try items.remove([item]) }
            }
            #expect(try couple.ana.inbox { inbox, _, _ in inbox.ids.count } == 1)
        }
    }

    @Test func aDropOutlivesTheLossOfItsItemsFile() throws {
        try withCouple(items: ["ticket-700"]) { couple throws in
            let item = try couple.ana.stopWhileAccepting("ticket-700")
            let (folder, name) = try couple.ana.drive.place(couple.ana.files(in: item.hex)[0].path)
            couple.ana.drive.change((folder, name, nil))
            #expect(try couple.ana.inbox { inbox, _, _ in inbox.ids.count } == 1)
            try couple.visit { try $0.acceptDrops(cancellation: Cancellation()) }
            #expect(try couple.names() == ["ticket-700"])
        }
    }

    @Test func aRemovalThatComesWithAMoveDoesNotBringTheDropBack() throws {
        try withCouple(items: ["ticket-700"]) { couple throws in
            let other = try couple.move(couple.ana.copy())
            let item = try couple.ana.stopWhileAccepting("ticket-700")
            _ = try other.run { run in
                let machine = try run.machine()
                return try machine.remove(ids: [item.hex], from: Machine(machine).safes[0])
            }
            _ = try couple.move(other, to: couple.ana)
            #expect(try couple.ana.run { try $0.heldItems() }.isEmpty)
            #expect(try couple.ana.inbox { inbox, _, _ in inbox.ids }.isEmpty)
        }
    }

    /// In a strict safe the partner can work out the ID that the item will have.
    @Test func aDropOutlivesTheRemovalOfItsItemBeforeThatExists() throws {
        try withCouple(items: [], options: SafeOptions(isStrict: true)) { couple throws in
            try couple.ana.drop("ticket-700")
            try couple.visit { visit throws in
                try visit.prepareAdding(1, during: visit.conversation.call)
                let session = visit.connection.session
                let twin = ItemID(high: session.newItemID(by: session.role, counter: 0).high, low: 1)
                try visit.contents.remove([twin], announcing: true)
                #expect(code { try visit.acceptDrops(cancellation: Cancellation()) } != nil)
            }
            try couple.visit { try $0.acceptDrops(cancellation: Cancellation()) }
            #expect(try couple.names() == ["ticket-700"])
        }
    }

    @Test func thePartnerCannotRemoveMyDrop() throws {
        try withCouple(items: []) { couple throws in
            try couple.ana.drop("ticket-700")
            try couple.syncClosed()
            #expect(
                try couple.ben.inbox { inbox, _, _ in try inbox.drops.remove(inbox.drops.look { $0.ids(.held) }).count }
                    == 1)
            try couple.syncClosed()
            try couple.visit { try $0.acceptDrops(cancellation: Cancellation()) }
            #expect(try couple.names() == ["ticket-700"])
        }
    }

    @Test func aDropComesBackToAnOldCopyOfItsDropper() throws {
        try withCouple(items: []) { couple throws in
            let old = couple.ana.copy()
            try couple.ana.drop("ticket-700")
            try couple.syncClosed()
            couple.ana = old
            try couple.visit { try $0.acceptDrops(cancellation: Cancellation()) }
            #expect(try couple.names() == ["ticket-700"])
        }
    }

    @Test func anOldCopyOfItsDropperDoesNotOfferAnAcceptedDropAgain() throws {
        try withCouple(items: []) { couple throws in
            try couple.ana.drop("ticket-700")
            let old = couple.ana.copy()
            try couple.visit { visit in
                try visit.acceptDrops(cancellation: Cancellation())
                try visit.remove("ticket-700")
            }
            couple.ana = old
            try couple.visit { visit throws in #expect(try visit.drops().isEmpty) }
            #expect(try couple.names().isEmpty)
        }
    }

    @Test func dropsThatNeverArriveStillFillTheCap() throws {
        try withCouple(items: []) { couple throws in
            try couple.ana.inbox { inbox, _, _ in try inbox.drops.note([SetEntry(id: .random(), size: Inbox.mostBytes)])
            }
            #expect(throws: PairSafeError.self) { try couple.ana.drop("ticket-700") }
        }
    }

    @Test func withdrawingTheLastDropPutsNoOtherQuestionInItsPlace() throws {
        try withCouple(items: []) { couple throws in
            try couple.ana.drop("ticket-700")
            var asked: [(topic: Question.Topic, at: Duration)] = []
            couple.ben.answer = { [world = couple.world] question in
                asked.append((question.topic, world.now))
                return nil
            }
            try couple.visit { visit throws in
                couple.world.pass(.milliseconds(500))
                try visit.discard(visit.drops(), cancellation: Cancellation())
                let withdrawn = couple.world.now
                visit.connection.send(.request(1, .mount))
                couple.world.pass(.seconds(4))
                #expect(
                    asked.map(\.topic) == [.inbox, .mount] && asked[1].at >= withdrawn + Consent.pauseAfterWithdrawal)
            }
        }
    }

    @Test func withoutThePartnersYesNoShareComes() throws {
        try withCouple(items: []) { couple throws in
            try couple.ana.drop("ticket-700")
            couple.ben.answer = { _ in .no }
            try couple.visit { visit throws in
                #expect(throws: PairSafeError.self) { try visit.acceptDrops(cancellation: Cancellation()) }
                #expect(visit.inboxExchange.partnersShares == nil)
                #expect(try visit.drops().count == 1 && visit.items().isEmpty)
            }
        }
    }

    @Test func aSealServesOnlyItsOwnDrop() throws {
        try withCouple(items: []) { couple throws in
            try couple.ana.drop("ticket-700")
            try couple.ana.inbox { inbox, safe, half throws in
                let seal = try inbox.seal(
                    ofOwn: inbox.drops.look { $0.ids(.held) }[0], safe: safe.id, epoch: safe.epochs[0])
                func share(id: ItemID, bytes: [UInt8]) throws -> DropShare? {
                    try ByteReader.parse(bytes[...]) { try DropSeal(id: id, from: &$0) }
                        .share(of: safe.side, half: half, safe: safe.id, epoch: safe.epochs[0])
                }
                #expect(try share(id: seal.id, bytes: seal.bytes) != nil)
                #expect(try share(id: seal.id, bytes: seal.bytes.dropLast() + [seal.bytes[319] ^ 1]) == nil)
                // Well signed, but the boxes are another drop's.
                let (other, boxes) = (ItemID(high: 1, low: seal.id.low), Array(seal.bytes.prefix(256)))
                let statement = Label.drop.bytes + safe.id.bytes + other.bytes + safe.epochs[0].tag.bytes + boxes
                #expect(try share(id: other, bytes: boxes + half.holderKey(of: safe.id).sign(statement)) == nil)
            }
        }
    }

    @Test func aPartnerWhoIgnoresTheCapCannotOverfillMyInbox() throws {
        try withCouple(items: []) { couple throws in
            try couple.ben.inbox { inbox, safe, half in
                for _ in 0...Limits.waitingDrops {
                    let (seal, key) = try DropSeal.make(by: safe.side, half: half, safe: safe.id, epoch: safe.epochs[0])
                    let keys = DropKeys(id: seal.id, key: key, safe: safe.id)
                    let listing = ItemMetadata(
                        name: [65], size: 0, modifiedSeconds: 0, modifiedNanoseconds: 0, added: 0, adder: safe.side)
                    _ = try inbox.drops.commit([
                        ItemWriter(store: inbox.drops, keys: keys, trailer: seal.bytes).stage(listing) { _ in 0 }
                    ])
                }
            }
            try couple.syncClosed()
            #expect(
                couple.ana.files(in: "inbox/items").count == Limits.waitingDrops
                    && couple.ana.notices.contains("inbox-full"))
        }
    }
}
