import PairSafeBase
import TestSupport
import Testing

@Suite struct IDPlacesTests {
    @Test(arguments: 1...5) func placesAreThoseOfADictionaryAlsoAmongTwins(seed: Int) {
        var (random, places, model) = (SeededRandom(seed: seed), IDPlaces(), [ItemID: Int]())
        for step in 0..<3000 {
            let id = ItemID(high: UInt64(random.number(0...900)) << (seed * 10), low: UInt64(random.number(0...3)))
            if step == 1000 { places.reserve(5000) }
            #expect(places.place(of: id) == model[id])
            let batch = [id, ItemID(high: id.high, low: 0), ItemID(high: 1, low: 1), id] + places.ids.suffix(8)
            #expect(places.places(of: batch) == batch.map { model[$0] })
            model[id] = model[id] ?? model.count
            #expect(places.take(id) == model[id])
        }
        #expect(places.ids == model.sorted { $0.value < $1.value }.map(\.key))
        for (high, alike) in Dictionary(grouping: model, by: \.key.high) {
            #expect(places.places(startingWith: high) == alike.map(\.value).sorted())
        }
        #expect(places.places(startingWith: 1).isEmpty)
    }

    @Test func onlyLowerCaseHexadecimalIsAnID() {
        let digits = Array("0123456789abcdef".utf8)
        for byte in UInt8.min ... .max {
            for place in [0, 15, 16, 31] {
                var text = [UInt8](repeating: 0x30, count: 32)
                text[place] = byte
                let id = text.withUnsafeBytes { ItemID(hexDigits: $0) }
                #expect(id.map { Array($0.hex.utf8) } == (digits.contains(byte) ? text : nil))
            }
        }
    }
}
