import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct BeaconTests {
    private func links(_ count: Int) -> [PartnerLink] {
        (0..<count).map { _ in PartnerLink(identity: AgreementKey().publicKey, handover: .random(), needsWords: false) }
    }

    @Test func theVectorsTextIsDialledOnlyByThePartnerAndUnderItsOwnInstance() throws {
        let keys = try Vector.own("keys")
        let link = try PartnerLink(
            identity: PublicKey(keys["ana_identity_public"]), handover: keys.key("handover"), needsWords: false)
        let text = try Vector.own("partners").texts("initiator_txt").map { Array($0.utf8) }
        let instance: InstanceName = try Vector.own("handshake").id("initiator_instance")
        let beacon = try #require(Beacon(text: text + [Array("later=1".utf8), [0xff]]))
        #expect(beacon.text == text)
        #expect(beacon.isWorthDialling(instance, for: .meet, links: links(2) + [link]))
        #expect(!beacon.isWorthDialling(instance, for: .meet, links: links(2)))
        #expect(!beacon.isWorthDialling(.random(), for: .meet, links: [link]))
        #expect(!beacon.isWorthDialling(instance, for: .pair, links: [link]))
    }

    @Test(arguments: [(1, 1), (8, 1), (9, 2), (48, 6)])
    func tagsComeInEights(count: Int, entries: Int) throws {
        let (hello, links) = (Hello(intent: .meet, instance: .random()), links(count))
        let text = Beacon(hello: hello, links: links).text
        #expect(text.dropFirst(2).map(\.count) == Array(repeating: 131, count: entries))
        let beacon = try #require(Beacon(text: text))
        for link in links { #expect(beacon.isWorthDialling(hello.instance, for: .meet, links: [link])) }
    }

    @Test(arguments: [(Intent.pair, "i=pair"), (.sendMove, "i=move"), (.receiveMove, "i=move")])
    func otherIntentsCarryNoTags(intent: Intent, entry: String) {
        let text = Beacon(hello: Hello(intent: intent, instance: .random()), links: links(1)).text
        #expect(text == [Array("v=1".utf8), Array(entry.utf8)])
    }
}
