import PairSafeCrypto
import PairSafeNetwork
import PairSafeSystem

/// The folder that holds one machine's files. Two homes on one computer are two machines.
public struct Home: Sendable {
    private let surroundings: Surroundings

    /// Nothing is read or made until a method is called.
    public init(path: [UInt8]) {
        self.init(
            Surroundings(
                scheduler: SystemScheduler(), disk: LocalDisk(path: path), network: LocalNetwork(), cost: .standard))
    }

    package init(_ surroundings: Surroundings) { self.surroundings = surroundings }

    /// Throws if the key file is lost while its data remains.
    public func isSetUp() throws -> Bool { try explained { try surroundings.home.isSetUp() } }

    /// Throws unless `name` will do for a person or a safe.
    public static func checkName(_ name: String) throws {
        guard !name.allSatisfy(\.isWhitespace), name.utf8.count <= Limits.nameBytes else {
            throw PairSafeError(
                .usage, "bad-name", "A name has from 1 to \(Limits.nameBytes) bytes, and is not all spaces.")
        }
    }

    /// Makes this machine's keys, and returns it unlocked.
    public func setUp(name: String, passphrase: Passphrase) async throws -> Machine {
        try await machine { try MachineCore(settingUp: surroundings, name: name, passphrase: passphrase) }
    }

    /// Holds the home until the machine and its safes are gone. `command` is shown to anyone who finds it held.
    public func unlock(_ passphrase: Passphrase, for command: String) async throws -> Machine {
        try await machine { try MachineCore(unlocking: surroundings, passphrase: passphrase, for: command) }
    }

    /// Does not hold the home. Such a machine can list, verify and watch.
    public func unlockForReading(_ passphrase: Passphrase) async throws -> Machine {
        try await machine { try MachineCore(unlocking: surroundings, passphrase: passphrase, for: nil) }
    }

    private func machine(_ make: @escaping @Sendable () throws -> MachineCore) async throws -> Machine {
        Machine(try await blocking(on: surroundings.scheduler) { _ in try make() })
    }
}
