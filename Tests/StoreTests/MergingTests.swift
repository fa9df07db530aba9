import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

struct MergingTests {
    var state = MachineState(name: "ana")
    let old = PartnerLink.random()
    let new = PartnerLink.random()
    let ben: PartnerID
    let holiday: KnownSafe

    init() {
        ben = state.link(old, name: "ben")
        holiday = KnownSafe(named: "holiday", with: ben)
        state.insert(holiday)
    }

    private func tombstone(_ safe: SafeID = .random(), with partner: PartnerID) throws -> Tombstone {
        try ByteReader.parse((safe.bytes + partner.bytes + [UInt8](repeating: 0, count: 8))[...], Tombstone.init)
    }

    @Test mutating func pairingAgainFindsTheSamePartner() {
        state.changePartner(ben) { $0.standing = .leaving }
        let id = state.link(old, name: "benjamin")
        #expect(id == ben)
        #expect(state.partners.map(\.name) == ["ben"])
        #expect(state.partners[0].standing == .paired && state.partners[0].links.count == 1)
    }

    @Test mutating func aStrangerOfTheSameNameGetsANumberAndNoSafe() {
        let id = state.link(new, name: "ben")
        #expect(state.partners.map(\.name) == ["ben", "ben (2)"])
        #expect(state.safes(with: id).isEmpty)
    }

    @Test mutating func aNewMachineKeepsTheOldLinkForWordsOnly() {
        let id = state.link(new, name: "laptop", replacing: [ben], keeping: [old])
        #expect(id == ben && state.partners.map(\.name) == ["ben"])
        #expect(state.partners[0].links.map(\.identity) == [new.identity, old.identity])
        #expect(state.partners[0].links.map(\.needsWords) == [false, true])
    }

    @Test mutating func interruptedRelinksNeverPushOutTheSharedLink() {
        for _ in 0..<5 { _ = state.link(.random(), name: "ben", replacing: [ben], keeping: [old]) }
        #expect(state.partners[0].links.contains { $0.isSameLink(as: old) })
    }

    @Test mutating func aNewMachineDoesNotUndoOurUnpairing() {
        state.changePartner(ben) { $0.standing = .leaving }
        _ = state.link(new, name: "ben", replacing: [ben], keeping: [old])
        #expect(state.partners[0].standing == .leaving)
    }

    @Test mutating func twoPartnersThatBecameOneMachineKeepEverySafe() throws {
        let laptop = state.link(new, name: "laptop")
        state.insert(KnownSafe(named: "holiday", with: laptop))
        state.tombstones = [try tombstone(with: laptop)]
        _ = state.link(new, name: "laptop", replacing: [ben, laptop], keeping: [old, new])
        #expect(state.partners.map(\.id) == [ben])
        #expect(state.safes(with: ben).map(\.name) == ["holiday", "holiday (2)"])
        #expect(state.tombstones.map(\.partner) == [ben])
    }

    @Test mutating func reattachingForgetsTheOldPartnerOnlyWithTheirLastSafe() throws {
        let papers = KnownSafe(named: "papers", with: ben)
        state.insert(papers)
        state.tombstones = [try tombstone(with: ben)]
        let again = state.link(new, name: "ben")
        state.reattach([holiday.id], to: again, named: "ben")
        #expect(state.partners.map(\.name) == ["ben", "ben (2)"])
        #expect(state.safes.map(\.partner) == [ben, again])
        #expect(state.safes.map(\.advisesRekey) == [false, true])
        state.reattach([papers.id], to: again, named: "ben")
        #expect(state.partners.map(\.id) == [again] && state.partners[0].name == "ben")
        #expect(state.tombstones.map(\.partner) == [again])
    }

    @Test mutating func aNewSafeKeepsItsNameAndLongNamesStillFit() throws {
        let name = String(repeating: "\u{e9}", count: 50)
        let safes = (0..<30).map { _ in KnownSafe(named: name, with: ben) }
        for safe in safes { state.insert(safe) }
        #expect(state.safe(safes[29].id)?.name == name)
        #expect(Set(state.safes.map(\.name)).count == 31)
        let key = MetadataKey.random()
        #expect(try MachineState(file: state.file(key: key), key: key).safes == state.safes)
    }

    @Test mutating func aMovedPartnerIsKnownByALinkAndAdoptingTwiceChangesNothing() throws {
        var moved = KnownPartner(name: "benjamin", link: new)
        moved.links.append(old)
        let cleo = KnownPartner(name: "ben", link: .random())
        let buried = try [tombstone(with: moved.id), tombstone(holiday.id, with: moved.id)]
        for _ in 0..<2 {
            let ours = state.adopt(partners: [moved, cleo], tombstones: buried)
            #expect(ours == [moved.id: ben, cleo.id: cleo.id])
            #expect(state.partners.map(\.name) == ["ben", "ben (2)"])
            #expect(state.partners[0].links.map(\.identity) == [new.identity, old.identity])
            #expect(state.tombstones.map(\.safe) == [buried[0].safe] && state.tombstones[0].partner == ben)
            #expect(state.safes == [holiday])
        }
    }

    @Test mutating func theNewestLinkOfEachMachineSurvivesAMove() throws {
        var moved = try #require(state.partner(ben))
        moved.links = [new, .random(), .random()]
        _ = state.adopt(partners: [moved], tombstones: [])
        #expect(state.partners[0].links.map(\.identity) == [new.identity, old.identity, moved.links[1].identity])
    }

    @Test mutating func aMovedSafeArrivesBesideOursAndLiftsItsTombstone() throws {
        let moved = KnownSafe(named: "holiday", with: ben)
        state.tombstones = [try tombstone(moved.id, with: ben)]
        state.adopt(moved)
        #expect(state.safes.map(\.name) == ["holiday", "holiday (2)"])
        #expect(state.safes[1].standing == .arriving && state.safes[1].advisesRekey)
        #expect(state.tombstones.isEmpty)
    }

    @Test mutating func twoCopiesOfASafeKeepBothEpochsAndTheStricterRule() {
        var moved = holiday
        moved.epochs = [Halves(safe: holiday.id).anasEpoch(number: 1)]
        (moved.openings, moved.confirmedOpenings, moved.rules.allowsExport) = (9, 8, false)
        state.adopt(moved)
        state.adopt(holiday)
        (moved.epochs, moved.advisesRekey) = (holiday.epochs + moved.epochs, true)
        #expect(state.safes == [moved])
    }

    @Test(arguments: [false, true]) mutating func unfinishedEpochsNeverPushOutTheOneInUse(isFromBackup: Bool) {
        var abandoned = holiday
        abandoned.epochs = (0..<Limits.epochsPerSafe).map { _ in Halves(safe: holiday.id).anasEpoch(number: 1) }
        if !isFromBackup { state.changeSafe(holiday.id) { $0 = abandoned } }
        state.adopt(isFromBackup ? abandoned : holiday, isFromBackup: isFromBackup)
        #expect(state.safes[0].epochs.count == Limits.epochsPerSafe && state.safes[0].epochs[0] == holiday.epochs[0])
    }

    @Test mutating func aSafeThatWasFinishedOnTheOldMachineIsNoLongerPending() {
        var moved = holiday
        moved.standing = .ready
        state.adopt(moved)
        #expect(state.safes.map(\.standing) == [.arriving])
    }
}
