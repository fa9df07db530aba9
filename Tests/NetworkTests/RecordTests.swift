import PairSafeNetwork
import PairSafeSystem
import Testing

private func name(_ labels: String...) -> [UInt8] { labels.flatMap { [UInt8($0.utf8.count)] + $0.utf8 } + [0] }

@Suite struct RecordTests {
    @Test func aPointerMustNameAPlainInstanceOfOurService() {
        let pointer = name("Ab-1", "_PairSafe", "_tcp", "local")
        #expect(ServiceRecords.instance(inPointer: pointer) == "Ab-1")
        #expect(ServiceRecords.instance(inPointer: pointer + [0]) == nil)
        #expect(ServiceRecords.instance(inPointer: name("a", "_http", "_tcp", "local")) == nil)
        for end in pointer.indices { #expect(ServiceRecords.instance(inPointer: Array(pointer[..<end])) == nil) }
        for label in ["", "a.b", "a b", "é", "\u{1B}[2J", "a\\", String(repeating: "a", count: 64)] {
            #expect(ServiceRecords.instance(inPointer: name(label, "_pairsafe", "_tcp", "local")) == nil)
        }
    }

    @Test func aServiceMustGiveAPortOnTheInstancesOwnHost() {
        let service = [0, 0, 0, 0, 0x12, 0x34] + name("a", "local")
        #expect(ServiceRecords.port(inService: service, of: "A") == 0x1234)
        #expect(ServiceRecords.port(inService: service, of: "b") == nil)
        #expect(ServiceRecords.port(inService: [0, 0, 0, 0, 0, 0] + name("a", "local"), of: "a") == nil)
        for end in service.indices { #expect(ServiceRecords.port(inService: Array(service[..<end]), of: "a") == nil) }
    }

    @Test func textThatOverrunsItsRecordIsRefused() {
        #expect(ServiceRecords.text(in: [1, 7, 0, 2, 8, 9]) == [[7], [8, 9]])
        #expect(ServiceRecords.text(in: [1, 7, 3, 8, 9]) == nil)
    }

    @Test func onlyAnotherMachinesAddressCountsAsRemote() {
        let zeros = [UInt8](repeating: 0, count: 16)
        let remote: [[UInt8]] = [[10, 0, 0, 1], [169, 254, 1, 1], [0xFE, 0x80] + zeros[3...] + [1]]
        let others: [[UInt8]] = [
            [0, 0, 0, 0], [127, 0, 0, 2], [224, 0, 0, 251], [255, 255, 255, 255], zeros, zeros[1...] + [1],
            zeros[6...] + [0xFF, 0xFF, 127, 0, 0, 1], [0xFF, 2] + zeros[3...] + [1],
        ]
        for bytes in remote + others { #expect(IPAddress(bytes: bytes)?.isRemoteHost == remote.contains(bytes)) }
    }
}
