import PairSafeSystem

enum DNSRecordType: UInt16 {
    case version4Address = 1
    case pointer = 12
    case text = 16
    case version6Address = 28
    case service = 33
}

/// A DNS record, its data in wire format without name compression.
struct DNSRecord {
    /// Short, so that a killed process is soon forgotten. It also keeps the search alive: queries back off to an hour,
    /// but a record that is about to expire is asked for again, and our own is always among those we hear.
    static let secondsToLive: UInt32 = 10
    static let largestData: Int = 4096

    let name: String
    let type: DNSRecordType
    let data: [UInt8]
}

/// Writes and reads the DNS-SD records of an advertisement. An instance's host name is always its own name.
package enum ServiceRecords {
    static let serviceType: String = "_pairsafe._tcp.local"
    static let mostAddresses: Int = 16

    static func serviceName(of instance: String) -> String { "\(instance).\(serviceType)" }
    static func hostName(of instance: String) -> String { "\(instance).local" }

    static func canCarry(_ advertisement: Advertisement) -> Bool {
        isHostLabel(Array(advertisement.instance.utf8)) && advertisement.text.allSatisfy { $0.count <= 255 }
            && encode(advertisement.text).count <= DNSRecord.largestData
    }

    static func records(of advertisement: Advertisement, at addresses: [IPAddress]) -> [DNSRecord] {
        let (service, host) = (serviceName(of: advertisement.instance), hostName(of: advertisement.instance))
        let priorityAndWeight: [UInt8] = [0, 0, 0, 0]
        let port = withUnsafeBytes(of: advertisement.port.bigEndian, Array.init)
        return [
            DNSRecord(name: serviceType, type: .pointer, data: encode(name: service)),
            DNSRecord(name: service, type: .service, data: priorityAndWeight + port + encode(name: host)),
            DNSRecord(name: service, type: .text, data: encode(advertisement.text.isEmpty ? [[]] : advertisement.text)),
        ]
            + addresses.prefix(mostAddresses).map {
                DNSRecord(name: host, type: $0.isVersion4 ? .version4Address : .version6Address, data: $0.bytes)
            }
    }

    /// Only a plain host label passes, since the name goes on to D-Bus, which aborts on bad text, and to the caller.
    package static func instance(inPointer data: [UInt8]) -> String? {
        guard let label = strings(in: data)?.first, isHostLabel(label) else { return nil }
        let instance = String(decoding: label, as: UTF8.self)
        return isSameName(data, serviceName(of: instance)) ? instance : nil
    }

    package static func port(inService data: [UInt8], of instance: String) -> UInt16? {
        guard isSameName(Array(data.dropFirst(6)), hostName(of: instance)) else { return nil }
        let port = UInt16(data[4]) << 8 | UInt16(data[5])
        return port == 0 ? nil : port
    }

    /// An empty string stands for no text at all.
    package static func text(in data: [UInt8]) -> [[UInt8]]? { strings(in: data)?.filter { !$0.isEmpty } }

    private static func strings(in data: [UInt8]) -> [[UInt8]]? {
        var (rest, strings) = (data[...], [[UInt8]]())
        while let length = rest.popFirst().map(Int.init) {
            guard length <= rest.count else { return nil }
            strings.append(Array(rest.prefix(length)))
            rest = rest.dropFirst(length)
        }
        return strings
    }

    private static func encode(_ strings: [[UInt8]]) -> [UInt8] {
        strings.flatMap { [UInt8(truncatingIfNeeded: $0.count)] + $0 }
    }

    private static func encode(name: String) -> [UInt8] {
        encode(name.utf8.split(separator: UInt8(ascii: ".")).map(Array.init) + [[]])
    }

    private static func isSameName(_ data: [UInt8], _ name: String) -> Bool {
        data.elementsEqual(encode(name: name)) { lowercase($0) == lowercase($1) }
    }

    private static func isHostLabel(_ label: [UInt8]) -> Bool {
        (1...63).contains(label.count)
            && label.allSatisfy { "abcdefghijklmnopqrstuvwxyz0123456789-_".utf8.contains(lowercase($0)) }
    }

    private static func lowercase(_ byte: UInt8) -> UInt8 {
        (UInt8(ascii: "A")...UInt8(ascii: "Z")).contains(byte) ? byte | 0x20 : byte
    }
}
