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

    package static let version: UInt16 = 1
    package static let prefixSize: Int = 10

    package var prefix: [UInt8] { Array(rawValue.utf8) + ByteWriter.build { $0.integer(Self.version) } }

    /// Checks the prefix and parses what follows. Whatever goes wrong in there is damage.
    func parse<Value>(_ bytes: [UInt8], _ body: (inout ByteReader) throws -> Value) throws(StoreError) -> Value {
        guard bytes.count >= Self.prefixSize, bytes.starts(with: rawValue.utf8) else { throw .damaged(self) }
        let version = UInt16(bytes[8]) << 8 | UInt16(bytes[9])
        guard version <= Self.version else { throw .newerVersion(self) }
        guard version == Self.version, let value = try? ByteReader.parse(bytes[Self.prefixSize...], body) else {
            throw .damaged(self)
        }
        return value
    }
}
