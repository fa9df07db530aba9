import PairSafeCrypto
import TestSupport
import Testing

@testable import PairSafeStore

private func input(_ bytes: [UInt8]) -> BackupInput {
    { buffer, offset in
        bytes.dropFirst(offset).prefix(buffer.count).withUnsafeBytes {
            buffer.copyMemory(from: $0)
            return $0.count
        }
    }
}

@Suite struct BackupTests {
    private let key = RecoveryKey(code: Secret(randomByteCount: RecoveryKey.codeSize))

    private func reader(of file: [UInt8], key: RecoveryKey) throws -> BackupReader {
        try BackupReader(BackupHeader(reading: input(file)), key: key, input: input(file))
    }

    @Test func theVectorOpensOnlyUnderItsCode() throws {
        let vector = try Vector.own("backup")
        let file = try vector["keys-only backup of ana, with no partner"]
        let own = RecoveryKey(code: try vector.secret("code"))
        let opened = try reader(of: file, key: own)
        #expect(opened.manifest.owner == "ana" && opened.manifest.date == 1_800_000_000 && opened.manifest.isKeysOnly)
        #expect(try opened.next() == nil)
        let keys = try BackupHeader(reading: input(file)).keys(under: own)
        #expect(try keys.stream.secret.equals(vector.secret("stream key")))
        #expect(try keys.carry.secret.equals(vector.secret("carry key")))
        #expect(throws: BackupError.wrongSecret) { try reader(of: file, key: key) }
    }

    @Test(arguments: [0, 1, 65_535, 65_536, 65_537, 131_072]) func streamsOfAnyLengthComeBack(_ length: Int) throws {
        let (keys, content) = (BackupKeys(key, header: []), randomBytes(length))
        var file: [UInt8] = []
        let writer = ChunkWriter(keys: keys) { file += $0 }
        for piece in content.pieces(of: 40_000) { try writer.write(piece) }
        try writer.finish()
        let reader = ChunkReader(keys: keys, input: input(file), from: 0)
        #expect(try reader.bytes(length) == content && reader.isAtEnd())

        for skipped in [0, 10, 65_526, 65_536, 131_062] where skipped + 10 <= length {
            let seeking = ChunkReader(keys: keys, input: input(file), from: 0)
            _ = try seeking.bytes(10)
            try seeking.skip(skipped)
            #expect(try seeking.bytes(length - 10 - skipped) == Array(content[(10 + skipped)...]) && seeking.isAtEnd())
        }

        let cut = ChunkReader(keys: keys, input: input(Array(file.prefix(length / 65_536 * 65_552))), from: 0)
        #expect(throws: BackupError.self) { try cut.bytes(length).isEmpty == cut.isAtEnd() }
    }

    @Test func aPartOfAnUnknownTypeMeansANewerProgram() throws {
        let header = BackupHeader(for: key)
        var file = header.bytes
        let writer = ChunkWriter(keys: try header.keys(under: key)) { file += $0 }
        try writer.write([200] + ByteWriter.build { $0.size(0) })
        try writer.finish()
        #expect(throws: BackupError.newerVersion) { try reader(of: file, key: key) }
    }
}
