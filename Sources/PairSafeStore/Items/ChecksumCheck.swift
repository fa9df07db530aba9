import PairSafeCrypto
import PairSafeSystem

/// Checks the checksum and ID of a stored item or record as its bytes go by. It needs no key.
struct ChecksumCheck {
    private let id: ItemID
    private let size: Int
    private let checksum: Checksum = Checksum()
    private var header: [UInt8] = []
    private var trailer: [UInt8] = []
    private(set) var position: Int = 0

    init(_ entry: SetEntry) {
        id = entry.id
        size = entry.size
    }

    var expected: [UInt8] { checksum.value }
    var isWhole: Bool { position == size && trailer == expected && namesItself }

    private var namesItself: Bool {
        id.isRecord
            ? header.starts(with: StoredFile.record.prefix + id.bytes) : (try? ItemHeader(parsing: header))?.id == id
    }

    mutating func add(_ bytes: UnsafeRawBufferPointer) {
        header += bytes.prefix(ItemHeader.size - header.count)
        let covered = bytes.prefix(max(size - Checksum.size - position, 0))
        checksum.add(.init(rebasing: covered))
        trailer += bytes.dropFirst(covered.count)
        position += bytes.count
    }

    /// Reads `file` from the current position up to `end`, or its own end.
    mutating func add(_ file: any DiskFile, upTo end: Int, progress: (Int) throws -> Void) throws {
        while position < end {
            let bytes = try file.read(min(end - position, 256 << 10), at: position)
            if bytes.isEmpty { return }
            bytes.withUnsafeBytes { add($0) }
            try progress(bytes.count)
        }
    }
}

extension ItemStore {
    /// Throws `StoreError.damaged` if the item's file is missing or has rotted.
    package func checkChecksum(of id: ItemID, progress: (Int) throws -> Void) throws {
        let file = try open(id)
        let size = try file.size()
        var check = ChecksumCheck(SetEntry(id: id, size: size))
        try check.add(file, upTo: size, progress: progress)
        guard check.isWhole else { throw StoreError.damaged(.item) }
    }
}
