import Foundation
import PairSafeCrypto
import PairSafeStore
import PairSafeSystem
import TestSupport

/// A home in a temporary folder, which goes with the last reference.
final class TestHome: Sendable {
    static let cost = PassphraseCost(kibibytes: 8, passes: 1)
    static let passphrase = Secret(Array("correct horse".utf8))

    let url = FileManager.default.temporaryDirectory.appending(path: "pairsafe-\(UUID())")

    deinit { try? FileManager.default.removeItem(at: url) }

    var folder: HomeFolder { HomeFolder(disk: LocalDisk(path: Array(url.path.utf8)), scheduler: SystemScheduler()) }

    func read(_ path: String) throws -> [UInt8] { Array(try Data(contentsOf: url.appending(path: path))) }
    func exists(_ path: String) -> Bool { FileManager.default.fileExists(atPath: url.appending(path: path).path) }
    func remove(_ path: String) throws { try FileManager.default.removeItem(at: url.appending(path: path)) }

    func write(_ bytes: [UInt8], to path: String) throws {
        let file = url.appending(path: path)
        try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        try Data(bytes).write(to: file)
    }
}

/// A machine with one safe.
struct TestMachine {
    let home = TestHome()
    let halves: Halves
    let root: RootSecret
    let store: MachineStore
    let safe: KnownSafe

    init(halves: Halves = Halves()) throws {
        self.halves = halves
        (root, store) = try home.folder.setUp(name: "ana", passphrase: TestHome.passphrase, cost: TestHome.cost)
        let partner = KnownPartner(name: "benjamin", link: .random())
        let safe = KnownSafe(named: "holiday", with: partner.id, halves: halves)
        self.safe = safe
        try store.store(halves.ana, of: safe, epoch: halves.anasEpoch)
        try store.update { ($0.partners, $0.safes) = ([partner], [safe]) }
    }

    var safePath: String { "\(root.folderName)/safes/\(safe.id.hex)" }
    var halfPath: String { "\(safePath)/half-0-\(halves.anasEpoch.tag.hex)" }
    var ledgerPath: String { "\(safePath)/ledger" }

    func path(of item: SetEntry, in folder: String = "items") -> String { "\(safePath)/\(folder)/\(item.id.hex)" }
    func half() throws -> Half { try store.half(of: safe, epoch: halves.anasEpoch, shareKey: root.shareKey) }

    /// Reads the safe's files anew, as the next command would.
    func items() throws -> ItemStore { try store.items(of: safe.id) }
}

extension HomeFolder {
    func openRoot(with passphrase: Secret) throws -> RootSecret {
        try Admission.judging(passphrase, at: self).enter(for: nil).0
    }
}

extension PartnerLink {
    static func random() -> PartnerLink {
        PartnerLink(identity: AgreementKey().publicKey, handover: .random(), needsWords: false)
    }
}

extension KnownSafe {
    init(named name: String, with partner: PartnerID, halves: Halves = Halves()) {
        self.init(
            id: halves.safe, name: name, partner: partner,
            rules: SafeRules(allowsExport: true, alwaysComparesWords: false), side: .initiator, epoch: halves.anasEpoch)
    }
}

extension StoreError {
    /// What a flipped bit gives. In the version field it cannot be told from a newer format.
    static func afterFlip(at index: Int, of file: StoredFile) -> StoreError {
        [8, 9].contains(index) ? .newerVersion(file) : .damaged(file)
    }
}
