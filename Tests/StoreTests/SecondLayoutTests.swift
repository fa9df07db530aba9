import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

struct SecondLayoutTests {
    @Test func theStateMatchesTheVectorAndIsWrittenInTheLowestVersionThatSaysItAll() throws {
        let (vector, key) = try (Vector.own("extended"), (Vector.own("keys").key("ana_root") as RootSecret).metadataKey)
        let full = try MachineState(file: vector["state_file"], key: key)
        #expect(full.partners.map(\.protection) == [.hybrid] && full.safes.map(\.rules.isNearby) == [true])
        #expect(try full.safes[0].epochs[0].partnersHybridKey?.bytes == vector["drop_kem_key"])

        for kept in 0..<8 {
            var state = full
            if kept & 1 == 0 { state.partners[0].protection = .classical }
            if kept & 2 == 0 { state.safes[0].rules.isNearby = false }
            if kept & 4 == 0 { state.safes[0].epochs[0].partnersHybridKey = nil }
            let file = state.file(key: key)
            let again = try MachineState(file: file, key: key)
            #expect(file[9] == (kept == 0 ? 1 : 2))
            #expect(again.safes == state.safes && again.partners[0].protection == state.partners[0].protection)
        }
    }
}
