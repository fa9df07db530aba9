import PairSafeCrypto

/// What one sealed frame holds. Only `data` waits for credit, so nothing can hold up a heartbeat.
package enum Frame: Equatable, Sendable {
    case heartbeat(UInt64)
    case echo(UInt64)
    /// The total cost of the data frames that the receiver has consumed.
    case credit(UInt64)
    /// The sender has authenticated us, and lifts its limits.
    case trust
    case leave
    /// Comes just before `leave`, and says why.
    case idle
    /// The next bytes of the stream of messages.
    case data(ArraySlice<UInt8>)

    package init(parsing plaintext: [UInt8]) throws(ProtocolError) {
        let frame = try? ByteReader.parse(plaintext[...]) { reader -> Frame in
            switch try reader.integer(UInt8.self) {
            case 1: .heartbeat(try reader.integer())
            case 2: .echo(try reader.integer())
            case 3: .credit(try reader.integer())
            case 4: .trust
            case 5: .leave
            case 7: .idle
            case 6 where !reader.isAtEnd: .data(reader.rest())
            default: throw EncodingFault()
            }
        }
        guard let frame else { throw .malformed }
        self = frame
    }

    func write(to output: inout [UInt8]) {
        switch self {
        case .heartbeat(let number): output += [1] + ByteWriter.build { $0.integer(number) }
        case .echo(let number): output += [2] + ByteWriter.build { $0.integer(number) }
        case .credit(let total): output += [3] + ByteWriter.build { $0.integer(total) }
        case .trust: output.append(4)
        case .leave: output.append(5)
        case .idle: output.append(7)
        case .data(let bytes):
            output.append(6)
            output += bytes
        }
    }
}

/// How much one side accepts from the other.
package struct Allowance: Equatable, Sendable {
    package static let stranger: Allowance = Allowance(frame: 4 << 10, unconsumed: 16 << 10, message: 4 << 10)
    package static let trusted: Allowance = Allowance(frame: 128 << 10, unconsumed: 4 << 20, message: 1 << 20)

    /// Plaintext bytes in a frame.
    package let frame: Int
    /// The total cost of data frames that have been sent and not yet credited.
    package let unconsumed: Int
    package let message: Int

    /// A frame costs more than its bytes, so that a flood of tiny ones is bounded too.
    package static func cost(ofData count: Int) -> Int { count + 64 }
}
