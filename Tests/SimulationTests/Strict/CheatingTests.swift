import PairSafeCrypto
import PairSafeProtocol
import Testing

@testable import PairSafe

private let anasItems = ["diary-100", "letter-200", "photo-300"]
private let strict = SafeOptions(isStrict: true)

/// Ben cheats while ana's honest machine does `honest` and then waits for him to leave.
private func cheat(
    on couple: Couple, as cheat: Cheat, honest: @escaping (SafeSession) throws -> Void = { _ in },
    _ body: @escaping (SafeSession) throws -> Void
) throws {
    let ana = couple.ana.start { run in
        let visit = try run.open()
        try honest(visit)
        return visit.waitUntilLocked()
    }
    try couple.ben.run { run in
        try body(cheat.open(run))
        couple.world.pass(.seconds(1))
    }
    ana.result()
}

extension SafeSession {
    fileprivate func read(_ name: String) throws { _ = try ContentReader(item(name), in: self) }

    fileprivate func demand(_ id: ItemID) {
        connection.send(.wantParts(999, .read([PartRequest.Read(id: id, epoch: 0)], batch: 1)))
    }
}

extension Couple {
    fileprivate func loot(of cheat: Cheat) throws -> Set<String> { try ana.run(cheat.loot) }

    fileprivate func readsInAnasLog() throws -> [String] {
        var names: [String] = []
        try visit { visit in
            let reads = try visit.log(cancellation: Cancellation()).filter {
                $0.action == .read && $0.actor == .partner
            }
            names = reads.map { readable($0.name) }
        }
        return names
    }
}

@Suite struct CheatingTests {
    @Test func oneOpeningGivesAWholeStandardSafe() throws {
        try withCouple(items: anasItems) { couple throws in
            let ben = Cheat()
            try cheat(on: couple, as: ben) { _ in }
            try couple.visit { try $0.add("later-50") }
            #expect(try couple.loot(of: ben) == Set(anasItems + ["later-50"]))
        }
    }

    @Test func aStrictSafeGivesOnlyWhatWasAddedOrLoggedAsRead() throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            let ben = Cheat()
            try cheat(on: couple, as: ben) { visit in
                try visit.add("meanwhile-60")
            } _: { visit in
                try visit.add("bens-70")
                try visit.read("photo-300")
                try visit.rekey(cancellation: Cancellation())
                try ben.keepHalves(of: visit.machine)
                try visit.read("letter-200")
                _ = try visit.verify(repair: true, cancellation: Cancellation())
                try visit.sync()
            }
            #expect(!ben.messages.contains { if case .half = $0 { true } else { false } })
            #expect(try couple.loot(of: ben) == ["bens-70", "photo-300", "letter-200"])
            #expect(try couple.readsInAnasLog() == ["photo-300", "letter-200"])
        }
    }

    @Test func aReadDisguisedAsAnAddGivesNothing() throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            let ben = Cheat()
            try cheat(on: couple, as: ben) { visit in
                couple.world.pass(.milliseconds(500))
                try visit.add("next-80")
            } _: { visit in
                let session = visit.connection.session
                visit.connection.send(.wantParts(998, .add(epoch: 0, counters: 0..<32)))
                visit.demand(session.newItemID(by: session.role.other, counter: 0))
            }
            #expect(ben.messages.contains(.parts(999, [nil])))
            #expect(try couple.loot(of: ben).isEmpty && couple.names().contains("next-80"))
        }
    }

    @Test func anItemPlantedUnderOurNextIDLocksTheSafe() throws {
        try withCouple(items: [], options: strict) { couple throws in
            try cheat(on: couple, as: Cheat()) { visit in
                couple.world.pass(.milliseconds(500))
                #expect(code { try visit.add("next-80") } != nil && visit.lockReason == .connectionLost)
            } _: { visit in
                let session = visit.connection.session
                visit.connection.send(
                    .entries([SetEntry(id: session.newItemID(by: session.role.other, counter: 0), size: 500)]))
            }
        }
    }

    @Test(arguments: [false, true]) func aRenamedItemIsShownUnderItsFirstName(hasAnaLostHerCopy: Bool) throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            let ben = Cheat()
            var id = ItemID.none
            try cheat(on: couple, as: ben) { visit in
                id = try ItemID(hex: visit.item("diary-100").id)!
                try ben.rename(visit.item("diary-100"), to: "recipe", in: visit)
            }
            let path = couple.ana.files(in: id.hex)[0].path
            if hasAnaLostHerCopy { try couple.ana.drive.change((couple.ana.drive.place(path).folder, id.hex, nil)) }
            try cheat(on: couple, as: ben) { visit in
                _ = try visit.verify(repair: true, cancellation: Cancellation())
            } _: { visit in
                try visit.sync()
                visit.demand(id)
            }
            #expect(couple.ana.events.contains(.notice(code: "read", message: "ben is reading diary-100.")))
            #expect(try couple.readsInAnasLog() == ["diary-100"])
        }
    }

    @Test func aRequestThatArrivesAfterTheLockGivesNothing() throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            couple.lan.delay = .milliseconds(100)
            let ben = Cheat()
            var anas: SafeSession?
            try cheat(on: couple, as: ben) {
                anas = $0
            } _: { visit in
                couple.world.pass(.milliseconds(500))
                try visit.demand(ItemID(hex: visit.item("diary-100").id)!)
                anas?.lock(because: .you)
            }
            #expect(try couple.loot(of: ben).isEmpty && couple.readsInAnasLog().isEmpty)
        }
    }

    @Test func claimingThatTheSafeIsStandardGetsNoHalf() throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            let ben = Cheat()
            let honest = couple.ana.start { try $0.open() }
            let downgrade = couple.ben.start { run in
                let machine = try run.machine()
                let safe = machine.store.state.safes[0]
                let conversation = try PartnerSearch(machine: machine, call: run.call).next(on: machine) {
                    machine.store.state.partners
                } purpose: { _ in
                    .open(safe.id)
                }.conversation
                ben.record(conversation.session, of: run)
                try ben.keepHalves(of: machine)
                let (epoch, half) = try machine.halves(of: safe)[0]
                defer { couple.world.pass(.seconds(1)) }
                _ = try conversation.run(
                    HalfExchange(
                        session: conversation.session, safe: safe.id, kind: .standard, half: half, epoch: epoch))
            }
            #expect(honest.failure?.code == "protocol" && downgrade.failure != nil)
            #expect(ben.messages.contains { if case .openingPart = $0 { true } else { false } })
            #expect(try couple.loot(of: ben).isEmpty)
        }
    }

    @Test func readsBeyondTheLimitNeedOneYesForABatch() throws {
        try withCouple(items: (1...25).map { "photo\($0)-10" }, options: strict) { couple throws in
            var asked: [Question.Topic] = []
            var answer = Answer.no
            couple.ben.answer = {
                asked.append($0.topic)
                return answer
            }
            try couple.visit { visit in
                let ids = try visit.items().map { ItemID(hex: $0.id)! }
                #expect(code { try visit.prepareReading(ids[...], during: visit.conversation.call) } == "declined")
                try visit.prepareReading(ids[..<20], during: visit.conversation.call)
                #expect(code { try visit.setReadLimit(30, cancellation: Cancellation()) } == "declined")
                answer = .yes
                try visit.prepareReading(ids[...], during: visit.conversation.call)
                #expect(try visit.checkedNames().count == 25)
                try visit.setReadLimit(0, cancellation: Cancellation())
            }
            #expect(asked == [.read, .policy, .read])
            answer = .no
            try couple.visit { visit in #expect(code { try visit.read("photo1-10") } == "declined") }
        }
    }

    @Test func aYesToOneItemCannotBeSpentOnAnother() throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            let ben = Cheat()
            try cheat(on: couple, as: ben) { visit in
                try visit.setReadLimit(0, cancellation: Cancellation())
                let named = try ItemID(hex: visit.item("photo-300").id)!
                try visit.request(.read(count: 1, first: [named]), during: visit.conversation.call)
                try visit.demand(ItemID(hex: visit.item("diary-100").id)!)
                try visit.read("photo-300")
            }
            #expect(try couple.loot(of: ben) == ["photo-300"])
        }
    }

    @Test func nothingOfAnItemCrossesBeforeItExists() throws {
        try withCouple(items: [], options: strict) { couple throws in
            let ben = Cheat()
            try cheat(on: couple, as: ben) {
                try $0.addFiles(["film-600000"])
            } _: { _ in
                couple.world.pass(.seconds(1))
            }
            #expect(ben.messages.contains { if case .piece = $0 { true } else { false } })
            #expect(!ben.messages.contains { if case .early = $0 { true } else { false } })
        }
    }

    @Test func aYesToRevivingCoversOnlyWhatWasRemovedByThen() throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            var asked: [String] = []
            couple.ana.answer = {
                asked.append($0.text)
                return .yes
            }
            let ben = Cheat()
            try cheat(on: couple, as: ben) { visit in
                let ids = try anasItems.map { try ItemID(hex: visit.item($0).id)! }
                try visit.setReadLimit(0, cancellation: Cancellation())
                try visit.remove("diary-100")
                try visit.request(.revive(ids), during: visit.conversation.call)
                try visit.remove("letter-200")
                visit.demand(ids[1])
            }
            #expect(asked.count == 1 && asked[0].hasSuffix("diary-100. Allow it?"))
            #expect(ben.messages.contains(.parts(999, [nil])))
        }
    }

    @Test(arguments: [false, true]) func loweringTheLimitVoidsAYesToReviving(whileAsked: Bool) throws {
        try withCouple(items: anasItems, options: strict) { couple throws in
            let ben = Cheat()
            var anas: SafeSession?
            func lower() { try? anas?.setReadLimit(0, cancellation: Cancellation()) }
            couple.ana.answer = { _ in
                if whileAsked { lower() }
                return .yes
            }
            try cheat(on: couple, as: ben) {
                anas = $0
            } _: { visit in
                let id = try ItemID(hex: visit.item("diary-100").id)!
                try visit.remove("diary-100")
                #expect(
                    (code { try visit.request(.revive([id]), during: visit.conversation.call) } == nil) != whileAsked)
                if !whileAsked { lower() }
                visit.demand(id)
            }
            #expect(ben.messages.contains(.parts(999, [nil])))
        }
    }

    @Test(arguments: [false, true]) func theLogSurvivesARekeyAndAMove(isStrict: Bool) throws {
        try withCouple(items: ["a-1", "b-2"], options: SafeOptions(isStrict: isStrict)) { couple throws in
            try couple.visit { visit in
                try visit.rekey(cancellation: Cancellation())
                try visit.remove("a-1")
            }
            (couple.ana, couple.ben) = (try couple.move(couple.ben), couple.ana)
            try couple.visit { visit throws in
                let log = try visit.log(cancellation: Cancellation())
                let lines = log.map { "\($0.actor) \($0.action) \(readable($0.name))" }
                let expected = [
                    "both opened ", "partner added a-1", "partner added b-2", "both opened ", "both rekeyed ",
                ]
                #expect(lines == expected + ["partner removed a-1", "both opened "])
                #expect(try visit.checkedNames() == ["b-2"])
            }
        }
    }
}
