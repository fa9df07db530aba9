import PairSafeCrypto

/// The kinds of file in a home. Each starts with its magic and a format version, and authenticates both.
package enum StoredFile: String, CaseIterable, Sendable {
    case key = "PSAFEKEY"
    case attempts = "PSAFETRY"
    case state = "PSAFESTA"
    case backup = "PSAFEBAK"
    case half = "PSAFEHLF"
    case ledger = "PSAFELDG"
    case item = "PSAFEITM"
    case index = "PSAFEIDX"
    case log = "PSAFELOG"
    case thumbnail = "PSAFEREC"
    case record = "PSAFESYN"
    case accepting = "PSAFEACC"
    case logMarks = "PSAFEMRK"
    case adding = "PSAFEADD"
    case imports = "PSAFEIMP"
    case intruder = "PSAFECAM"

    package static let prefixSize: Int = 10

    /// The newest format of this kind. Every older one is read too.
    package var version: UInt16 {
        switch self {
        case .backup: 3
        case .state: 2
        // These two cross the wire as they are stored, so a partner with any release must be able to take them.
        case .item, .record: 1
        case .key, .attempts, .half, .ledger, .index, .log, .thumbnail, .accepting, .logMarks, .adding, .imports,
            .intruder:
            1
        }
    }

    package var prefix: [UInt8] { prefix(version: version) }

    package func prefix(version: UInt16) -> [UInt8] { Array(rawValue.utf8) + ByteWriter.build { $0.integer(version) } }

    /// The version that a file states.
    func version(of bytes: [UInt8]) throws(StoreError) -> UInt16 {
        guard bytes.count >= Self.prefixSize, bytes.starts(with: rawValue.utf8) else { throw .damaged(self) }
        let stated = UInt16(bytes[8]) << 8 | UInt16(bytes[9])
        guard stated <= version else { throw .newerVersion(self) }
        guard stated > 0 else { throw .damaged(self) }
        return stated
    }

    /// Checks the prefix and parses what follows. Whatever goes wrong in there is damage.
    func parse<Value>(_ bytes: [UInt8], _ body: (inout ByteReader) throws -> Value) throws(StoreError) -> Value {
        _ = try version(of: bytes)
        guard let value = try? ByteReader.parse(bytes[Self.prefixSize...], body) else { throw .damaged(self) }
        return value
    }

    /// The prefix as it was read, which is what the file's writer authenticated.
    static func prefix(of bytes: [UInt8]) -> [UInt8] { Array(bytes.prefix(prefixSize)) }
}
