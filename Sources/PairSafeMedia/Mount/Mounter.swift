import CFuse
import Glibc
import PairSafe
import PairSafeSystem

/// Mounts and unmounts through fusermount3, which lets an ordinary user do so.
struct Mounter: Sendable {
    private let program: Program

    init() throws(PairSafeError) { program = try Program("fusermount3", package: "fuse3") }

    /// Returns the device on which the kernel's requests arrive. Closing it makes every use of the mount fail.
    func mount(on folder: [UInt8]) throws(PairSafeError) -> File {
        let sockets = try makeSocketPair()
        let options = "ro,nosuid,nodev,noexec,fsname=pairsafe,subtype=\(MountTable.subtype)"
        let child = try start(["-o", options], on: folder, socket: sockets.theirs)
        let device = child.wait() == 0 ? fuse_receive_device(sockets.ours.descriptor) : -1
        withExtendedLifetime(sockets) {}
        guard device >= 0 else {
            let reason = child.output.lastLine ?? "fusermount3 failed"
            throw PairSafeError(.failed, "mount-failed", "Could not mount (\(reason)). FUSE must be open to this user.")
        }
        return File(owning: device)
    }

    /// Takes the mount out of its folder even while programs use it.
    @discardableResult
    func detach(_ folder: [UInt8]) -> Bool { (try? start(["-u", "-z"], on: folder, socket: nil))?.wait() == 0 }

    private func start(_ options: [String], on folder: [UInt8], socket: File?) throws(PairSafeError) -> TrustedProcess {
        try TrustedProcess(
            path: program.path, arguments: (options + ["--"]).map { Array($0.utf8) } + [folder],
            environment: [Array("_FUSE_COMMFD=0".utf8)], input: socket)
    }
}
