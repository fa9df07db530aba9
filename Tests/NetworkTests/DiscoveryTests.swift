import PairSafeNetwork
import PairSafeSystem
import Testing

/// A machine that advertises on loopback alone.
private final class Machine {
    let instance: String
    let sightings = Inbox<Sighting>()
    let activity: any NetworkActivity

    init(instance: String = "t\(UInt64.random(in: 0...(.max)))", port: UInt16 = 9, text: [[UInt8]] = []) throws {
        self.instance = instance
        let advertisement = Advertisement(instance: instance, port: port, text: text)
        activity = try LocalNetwork().discover(advertising: advertisement, interface: "lo", sighted: sightings.add)
    }

    deinit { activity.stop() }

    func sighting(of other: Machine, within timeout: Duration = .seconds(20)) -> Sighting? {
        sightings.first(within: timeout) { $0.instance == other.instance }
    }
}

@Suite(.serialized) struct DiscoveryTests {
    @Test func twoMachinesSeeEachOtherAndNeverThemselves() throws {
        let text: [[UInt8]] = [Array("v=1".utf8), [0x74, 0x3D, 0, 0xFF, 0x2E], Array(repeating: 0x61, count: 255)]
        let (first, second) = (try Machine(port: 0x1234, text: text), try Machine())
        #expect(try #require(second.sighting(of: first)).text == text)
        #expect(try #require(first.sighting(of: second)).text == [])
        let loopback = try #require(NetworkInterface.all().first { $0.isLoopback })
        for address in loopback.addresses.map({ Address(host: $0.text(on: loopback), port: 0x1234) }) {
            #expect(second.sightings.first { $0.instance == first.instance && $0.address == address } != nil)
        }
        #expect(first.sighting(of: first, within: .zero) == nil)
        #expect(second.sighting(of: second, within: .zero) == nil)
    }

    @Test func theLargestTextArrivesWhole() throws {
        let text = (0..<16).map { [UInt8](repeating: 0x61 + $0, count: 255) }
        let (first, second) = (try Machine(text: text), try Machine())
        #expect(try #require(second.sighting(of: first)).text == text)
    }

    @Test func aMachineIsReportedAgainAndAgainUntilItSaysGoodbye() throws {
        let (watcher, leaver) = (try Machine(), try Machine())
        for _ in 0..<2 {
            try #require(watcher.sighting(of: leaver) != nil)
            watcher.sightings.clear()
        }
        leaver.activity.stop()
        leaver.sightings.clear()
        // A goodbye takes effect after a second. Without one, the records would outlast this test.
        SystemScheduler().sleep(for: .seconds(2))
        watcher.sightings.clear()
        #expect(watcher.sighting(of: leaver, within: .milliseconds(1500)) == nil)
        #expect(leaver.sightings.all.isEmpty)
    }

    @Test func aNameCanBeAdvertisedAgainAtOnce() throws {
        let (watcher, before) = (try Machine(), try Machine(port: 1))
        try #require(watcher.sighting(of: before) != nil)
        before.activity.stop()
        let after = try Machine(instance: before.instance, port: 2)
        #expect(watcher.sightings.first { $0.instance == after.instance && $0.address.port == 2 } != nil)
        #expect(after.sighting(of: watcher) != nil)
    }

    @Test func whatCannotBeAdvertisedIsRefused() {
        let unfit = NetworkError.discoveryUnavailable(reason: "the advertisement does not fit DNS-SD")
        #expect(throws: unfit) { try Machine(instance: "two.labels") }
        #expect(throws: unfit) { try Machine(text: [Array(repeating: 1, count: 256)]) }
        #expect(throws: unfit) { try Machine(text: Array(repeating: Array(repeating: 1, count: 255), count: 17)) }
        #expect(throws: NetworkError.unknownInterface("no such")) {
            let advertisement = Advertisement(instance: "a", port: 9, text: [])
            _ = try LocalNetwork().discover(advertising: advertisement, interface: "no such") { _ in }
        }
    }
}
