import PairSafeCrypto
import PairSafeStore
import Testing

@testable import PairSafe

@Suite struct LimitTests {
    @Test func theSafeAfterTheThousandthIsRefusedBeforeAnySearch() throws {
        try withCouple { couple throws in
            try couple.ana.run { run in
                try run.machine().store.update { state in
                    let model = state.safes[0]
                    state.safes += (1..<1000).map { number in
                        KnownSafe(
                            id: .random(), name: "safe \(number)", partner: model.partner, rules: model.rules,
                            side: model.side, epoch: model.epochs[0])
                    }
                }
            }
            let failure = couple.ana.start { try $0.create("one more") }.failure
            #expect(failure?.message.contains("1,000 safes") == true)
            #expect(try couple.ana.safes().count == 1000)
        }
    }
}
