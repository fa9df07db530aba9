import Foundation
import PairSafe
import Testing

struct AsyncCallTests {
    @Test(arguments: [false, true]) func aFileGoesFromOneDiskToTheOther(isStrict: Bool) async throws {
        let partners = try await Partners()
        let (anas, bens) = try await partners.open(options: SafeOptions(isStrict: isStrict))
        #expect(try await bens.export(bens.items(), to: partners.path("out")).exported == 1)
        #expect(try Data(contentsOf: partners.folder.appending(path: "out/letter")) == Data("Two tickets.".utf8))
        anas.lock()
        #expect(await bens.waitUntilLocked() == .partnerLeft)
        #expect(await Task { try await bens.verify(repair: false) }.failureKind == .locked(.partnerLeft))
    }

    @Test func lettingGoOfASafeLocksIt() async throws {
        let partners = try await Partners()
        let bens = try await partners.open().ben
        #expect(await bens.waitUntilLocked() == .partnerLeft)
        withExtendedLifetime(partners) {}
    }

    @Test func aCancelledWaitLeavesTheMachineFree() async throws {
        let (partners, person) = (try await Partners(), TestPerson())
        let waiting = Task { try await partners.ana.pair(via: .loopback(), person: person) }
        _ = try await person.nextPort()
        waiting.cancel()
        #expect(await waiting.failureKind == .cancelled)
        #expect(try await partners.both { try await $0.pair(via: $1, person: $2).name } == ("ben", "ana"))
    }

    @Test func cancellingDuringTheWordsWithdrawsThemAndPairsNobody() async throws {
        let (partners, anas, bens) = (try await Partners(), TestPerson(ponders: .words), TestPerson())
        let first = Task { try await partners.ana.pair(via: .loopback(), person: anas) }
        let second = Task { try await partners.ben.pair(via: .loopback(dialling: anas.nextPort()), person: bens) }
        _ = try await anas.nextQuestion()
        first.cancel()
        #expect(await (first.failureKind, second.failureKind) == (.cancelled, .refused))
        #expect(await anas.nextWithdrawal() == .words && partners.ana.partners.isEmpty && partners.ben.partners.isEmpty)
    }

    @Test func aTaskThatIsCancelledAlreadyAddsNothing() async throws {
        let partners = try await Partners()
        let (anas, bens) = try await partners.open()
        try Data("Another.".utf8).write(to: partners.folder.appending(path: "more"))
        let adding = Task {
            withUnsafeCurrentTask { $0?.cancel() }
            return try await anas.add([partners.path("more")])
        }
        #expect(await adding.failureKind == .cancelled)
        try await bens.sync()
        #expect(try anas.items().count == 1)
    }

    @Test(arguments: [false, true]) func aRequestNamesItsItemsAndGoesWithItsCall(byLock: Bool) async throws {
        let (partners, person) = (try await Partners(), TestPerson(ponders: .export))
        let (anas, bens) = try await partners.open(ben: person)
        let letter = try anas.items()[0]
        let exporting = Task { try await anas.export([letter], to: partners.path("out")) }
        let subject = try #require(await person.nextQuestion().subject)
        #expect(
            subject.count == 1 && subject.bytes == 12
                && subject.members.map { ($0.id, $0.name, $0.size) }[0] == (letter.id, letter.name, 12))
        if byLock { anas.lock() } else { exporting.cancel() }
        #expect(await exporting.failureKind == (byLock ? .locked(.you) : .cancelled))
        #expect(await person.nextWithdrawal() == .export && (bens.lockReason == nil) != byLock)
        #expect(!FileManager.default.fileExists(atPath: partners.folder.appending(path: "out").path))
    }
}
