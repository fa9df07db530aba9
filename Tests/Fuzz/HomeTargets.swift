import Glibc
import PairSafeCrypto
import PairSafeSystem

@testable import PairSafeStore

/// Files that are parsed only on the way out of a home.
extension Target {
    static func half() throws -> Target {
        let (root, half, other): (RootSecret, Half, Half) = (fixedKey(1), fixedKey(2), fixedKey(3))
        let (disk, shareKey) = (
            OneFileDisk(state: MachineState(name: "ana").file(key: root.metadataKey)), root.shareKey
        )
        let home = HomeFolder(disk: disk, scheduler: SystemScheduler())
        let store = try MachineStore(home: home, root: root, lock: home.lock(for: "fuzz"))
        let epoch = Epoch(
            own: half.publicKeys(of: fixedID(1)), partner: other.publicKeys(of: fixedID(1)),
            key: half.joined(with: other), earlier: [])
        let rules = SafeRules(allowsExport: true, alwaysComparesWords: false)
        let safe = KnownSafe(
            id: fixedID(1), name: "trip", partner: fixedID(2), rules: rules, side: .initiator, epoch: epoch)
        try store.store(half, of: safe, epoch: epoch)

        let (prefix, file) = (StoredFile.half.prefix, disk.file.content)
        let plaintext = try shareKey.unbox(Array(file.dropFirst(prefix.count))).withBytes { Array($0) }
        return Target(name: "half", seeds: [Sealing.raw + file, Sealing.sealed + plaintext]) { input in
            disk.file = Recording(
                try Sealing.apply(to: input) { body in
                    try prefix + shareKey.publicKey.box(body.withUnsafeBytes { Secret(copying: $0) })
                })
            let found = try store.half(of: safe, epoch: epoch, shareKey: shareKey)
            check(found.secret.equals(half.secret), "only the real half comes out")
        }
    }

    /// One shard of the cache of list sections.
    static func index() throws -> Target {
        let (disk, key): (OneFileDisk, IndexKey) = (OneFileDisk(), fixedKey(1))
        let store = try ItemStore(disk: disk, folder: "safe", key: fixedKey(2), lock: nil, on: SystemScheduler())
        try store.store([(fixedID(1), .sample), (fixedID(2), .sample)], inShard: 0, key: key)
        let (header, file) = (StoredFile.index.prefix + [0], disk.file.content)
        let plaintext = try key.open(file.dropFirst(header.count), header: header)
        return Target(name: "index", seeds: [Sealing.raw + file, Sealing.sealed + plaintext]) { input in
            disk.file = Recording(Sealing.apply(to: input) { header + key.seal($0, header: header) })
            let listings = store.listings(inShard: 0, key: key)
            guard !listings.isEmpty else { throw Refused() }
            try store.store(listings, inShard: 0, key: key)
            let again = store.listings(inShard: 0, key: key)
            check(again.elementsEqual(listings) { $0 == $1 }, "what was read can be written")
        }
    }

    static func thumbnail() throws -> Target {
        let (disk, keys) = (OneFileDisk(), FixedItemKeys())
        let store = try ItemStore(disk: disk, folder: "safe", key: fixedKey(2), lock: nil, on: SystemScheduler())
        var listing = ItemMetadata.sample
        let entry = try ItemWriter(store: store, keys: keys).stage(stream: &listing) { _ in 0 }
        let item = try ItemReader(entry.id, file: disk.file, keys: keys)
        try store.storeThumbnail(filler(100), of: item)

        let (file, nonce) = (disk.file.content, [UInt8](repeating: 0, count: Cipher.nonceSize))
        let header = Array(file.prefix(StoredFile.prefixSize + 16 + 1 + 16))
        let cipher = Cipher(.aes256GCM, key: try item.recordKey(salt: header.suffix(16)))
        let plaintext = try cipher.open(file.dropFirst(header.count), nonce: nonce, header: header)
        return Target(name: "thumbnail", seeds: [Sealing.raw + file, Sealing.sealed + plaintext]) { input in
            disk.file = Recording(Sealing.apply(to: input) { header + cipher.seal($0, nonce: nonce, header: header) })
            guard try store.thumbnail(of: item) != nil else { throw Refused() }
        }
    }
}

/// A home with a state and no ledger, in which every other path leads to the same file.
private final class OneFileDisk: Disk, @unchecked Sendable {
    var file = Recording([])
    private let state: [UInt8]

    init(state: [UInt8] = []) { self.state = state }

    func open(_ path: String, _ mode: DiskFileMode) throws(SystemError) -> any DiskFile {
        guard !path.hasSuffix("/ledger") else { throw SystemError("open", code: ENOENT) }
        if path.hasSuffix("/state") { return Recording(state) }
        if mode == .replace { file = Recording([]) }
        return file
    }

    func lock(_ path: String) -> (any DiskFile)? { Recording([]) }
    func names(in folder: String) -> [String] { [] }
    func freeBytes() -> Int { 1 << 40 }
    func isHome(_ status: FileStatus) -> Bool { false }
    func makeFolder(_ path: String) {}
    func rename(_ path: String, to newPath: String, replacing: Bool) {}
    func remove(_ path: String) {}
    func removeFolder(_ path: String) {}
    func flush(_ paths: [String]) {}
}
