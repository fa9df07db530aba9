import PairSafeCrypto

/// What a machine wants of a connection.
package enum Intent: UInt8, Sendable {
    case pair = 1
    case meet = 2
    case sendMove = 3
    case receiveMove = 4

    package var counterpart: Intent {
        switch self {
        case .pair, .meet: self
        case .sendMove: .receiveMove
        case .receiveMove: .sendMove
        }
    }
}

/// The start of each side's first message. Its magic and version keep their place in every future version.
package struct Hello: Equatable, Sendable {
    package static let version: UInt16 = 1
    package static let magic: [UInt8] = Array("pairsafe".utf8)
    /// Magic and version. This alone is the answer to a hello of another version.
    package static let prefix: [UInt8] = magic + ByteWriter.build { $0.integer(version) }
    package static let size: Int = prefix.count + 1 + 16

    /// Ends the instance of a program that speaks the extended handshake. Release 1 takes any instance.
    private static let mark: [UInt8] = Array("psafe+".utf8)

    package let intent: Intent
    package let instance: InstanceName

    package init(intent: Intent, instance: InstanceName) {
        self.intent = intent
        self.instance = instance
    }

    /// With a fresh instance.
    package init(intent: Intent, offering protection: Protection) {
        let mark = protection == .classical ? [] : Self.mark
        self.init(intent: intent, instance: InstanceName(prefixOf: randomBytes(16 - mark.count) + mark))
    }

    var isMarked: Bool { instance.bytes.suffix(Self.mark.count).elementsEqual(Self.mark) }

    package var bytes: [UInt8] { Self.prefix + [intent.rawValue] + instance.bytes }

    /// Reads the other side's hello from the start of `message`, and checks that it goes with ours.
    package func counterpart(in message: [UInt8]) throws(ProtocolError) -> Hello {
        try Self.checkPrefix(of: message)
        guard message.count >= Self.size else { throw .malformed }
        let instance = InstanceName(prefixOf: Array(message[(Self.prefix.count + 1)...]))
        guard message[Self.prefix.count] == intent.counterpart.rawValue, instance != self.instance else {
            throw .otherIntent
        }
        return Hello(intent: intent.counterpart, instance: instance)
    }

    package static func checkPrefix(of message: [UInt8]) throws(ProtocolError) {
        guard message.count >= prefix.count, message.starts(with: magic) else { throw .notPairSafe }
        let theirs = UInt16(message[magic.count]) << 8 | UInt16(message[magic.count + 1])
        guard theirs == version else { throw .otherVersion(theirs) }
    }
}
