import PairSafeCrypto
import PairSafeSystem

/// One root's watch and photos. They lie in its folder, so whatever ends the root takes them along, and an owner's and
/// a decoy's are alike and apart.
package struct IntruderFiles: Sendable {
    static let folderName: String = "intruder"
    private static let watchName: String = "watch"
    private static let photoPrefix: String = "photo-"

    private let home: HomeFolder
    private let root: String
    private var disk: any Disk { home.disk }
    private var folder: String { "\(root)/\(Self.folderName)" }

    package init(of store: MachineStore) { self.init(home: store.home, root: store.folder) }

    init(home: HomeFolder, root: String) {
        self.home = home
        self.root = root
    }

    /// Counts a wrong secret for each root that watches, and returns those that want a photo now.
    package static func countWrongSecret(at home: HomeFolder) throws -> [(files: IntruderFiles, input: String)] {
        let watching = try home.folderNames().sorted().map { IntruderFiles(home: home, root: $0) }.filter {
            (try? $0.watch()) != nil
        }
        // The damaged or unwritable files of one root must not blind the other.
        return watching.compactMap { files in
            let watch = try? files.change { watch, lock in watch.countWrongSecret(strikes: try lock.strikes()) }
            return watch.flatMap { $0.isDue ? (files, $0.input) : nil }
        }
    }

    /// Nil while it is off.
    package func watch() throws -> IntruderWatch? {
        guard let file = try disk.openIfPresent("\(folder)/\(Self.watchName)") else { return nil }
        return try IntruderWatch(parsing: file.read(IntruderWatch.largestFile, at: 0))
    }

    package func turnOn(_ watch: IntruderWatch) throws {
        try AttemptLock.holding(of: home) { _ in
            try disk.makeFolder(folder)
            try disk.flush([root])
            try disk.install(watch.bytes, as: Self.watchName, in: folder, replacing: true)
        }
    }

    package func turnOff() throws { try erase { $0.hasPrefix(Self.watchName) } }

    /// Nil says that the camera failed. A root that has stopped watching, or has ended, keeps nothing.
    package func keep(_ photo: IntruderPhoto?) throws {
        try change { watch, _ in
            guard let photo else { return watch.noteCameraFailed() }
            let name = Self.photoPrefix + randomBytes(8).hex
            do {
                try disk.install(photo.file(sealedTo: watch.key), as: name, in: folder, replacing: false)
                watch.notePhoto()
            } catch {
                watch.noteCameraFailed()
            }
        }
    }

    /// Starts the count afresh, and returns the watch as it was.
    package func noteUnlock() throws -> IntruderWatch? {
        guard var found = try watch() else { return nil }
        // On a full disk the news is told again.
        _ = try? change { watch, _ in
            found = watch
            watch.noteUnlock()
        }
        return found
    }

    package func photoIDs() throws -> [String] {
        try disk.namesIfPresent(in: folder).filter { $0.hasPrefix(Self.photoPrefix) }
            .map { String($0.dropFirst(Self.photoPrefix.count)) }.filter { $0.allSatisfy(\.isHexDigit) }.sorted()
    }

    package func photo(_ id: String, key: AgreementKey) throws -> IntruderPhoto {
        let file = try disk.read("\(folder)/\(Self.photoPrefix)\(id)", .intruder, atMost: IntruderPhoto.largestFile)
        return try IntruderPhoto(parsing: file, key: key)
    }

    package func erasePhotos() throws { try erase { $0.hasPrefix(Self.photoPrefix) } }

    package func eraseAll() throws { try erase { _ in true } }

    /// For a root that is going. The caller holds the attempts' lock, or the root can no longer be unlocked.
    func shred(where isChosen: (String) -> Bool = { _ in true }) throws {
        guard case let names = try disk.namesIfPresent(in: folder), !names.isEmpty else { return }
        // Overwriting the start of a photo takes its key.
        for name in names.filter(isChosen) { try disk.shred(name, in: folder) }
        if names.allSatisfy(isChosen) { try disk.removeTree(folder) }
    }

    private func erase(where isChosen: (String) -> Bool) throws {
        try AttemptLock.holding(of: home) { _ in try shred(where: isChosen) }
    }

    @discardableResult
    private func change(_ body: (inout IntruderWatch, AttemptLock) throws -> Void) throws -> IntruderWatch? {
        // Taking the lock would leave a file in a home that a move has erased.
        guard try watch() != nil else { return nil }
        return try AttemptLock.holding(of: home) { lock in
            guard try !home.readKeyFile().isBuried(root), let before = try watch() else { return nil }
            var watch = before
            try body(&watch, lock)
            if watch != before { try disk.install(watch.bytes, as: Self.watchName, in: folder, replacing: true) }
            return watch
        }
    }
}
