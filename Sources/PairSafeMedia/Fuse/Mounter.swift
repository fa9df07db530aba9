import CFuse
import Glibc
import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// Mounts and unmounts through fusermount3, which lets an ordinary user do so.
package struct Mounter: Sendable {
    private static let deviceFile: String = "/dev/fuse"

    private let program: Program

    package init() throws(PairSafeError) { program = try Program("fusermount3", from: .fuse) }

    /// Returns the device on which the kernel's requests arrive. Closing it makes every use of the mount fail.
    package func mount(on folder: [UInt8]) throws(PairSafeError) -> File {
        try mount(on: folder) { complaint in
            // fusermount3 says the same of a refused folder as of a refused user, so another folder is tried.
            guard (try? mountOutOfSight()) != nil else { return Self.refusalOfFUSE(complaint) }
            return "This system refuses a mount on \(readable(folder)) (\(complaint)), though FUSE works elsewhere. "
                + "Choose a folder of your own in your home or in /tmp: Ubuntu allows few other places."
        }
    }

    /// A mount that is in no folder. Only `root` leads into it.
    func mountOutOfSight() throws(PairSafeError) -> (device: File, root: File) {
        let folder = try Self.makeScratchFolder()
        defer { rmdir(folder.terminated) }
        let device = try mount(on: folder, explaining: Self.refusalOfFUSE)
        let (descriptor, code) = (fuse_hold_root(folder.terminated), errno)
        let root = descriptor >= 0 ? File(owning: descriptor) : nil
        guard detach(folder), let root else { throw .privateMountFailed(root == nil ? code : EBUSY) }
        return (device, root)
    }

    /// Takes the mount out of its folder even while programs use it. `folder` is absolute, and without links.
    @discardableResult
    package func detach(_ folder: [UInt8]) -> Bool {
        let mount = MountTable.entries.last { $0.folder == folder }
        if (try? start(["-u", "-z"], on: folder, socket: nil))?.wait() == 0 { return true }
        // From libfuse 3.17 on, it can report a failure although the mount is gone.
        return mount.map(MountTable.lacks) ?? false
    }

    private func mount(on folder: [UInt8], explaining explain: (String) -> String) throws(PairSafeError) -> File {
        let sockets = try makeSocketPair()
        let options = "ro,nosuid,nodev,noexec,fsname=pairsafe,subtype=\(MountTable.subtype)"
        let child = try start(["-o", options], on: folder, socket: sockets.theirs)
        let device = child.wait() == 0 ? fuse_receive_device(sockets.ours.descriptor) : -1
        withExtendedLifetime(sockets) {}
        guard device >= 0 else {
            throw PairSafeError(.failed, "mount-failed", explain(child.output.lastLine ?? "fusermount3 failed"))
        }
        return File(owning: device)
    }

    private static func refusalOfFUSE(_ complaint: String) -> String {
        let remedy =
            switch access(deviceFile, R_OK | W_OK) == 0 ? 0 : errno {
            case 0: "fusermount3 must be setuid root, and a container must be allowed to mount."
            case ENOENT: "There is no \(deviceFile). Run \"sudo modprobe fuse\"; in a container, pass the device in."
            default: "You may not use \(deviceFile). Run: sudo chmod 666 \(deviceFile)"
            }
        return "FUSE does not work here (\(complaint)). \(remedy)"
    }

    private static func makeScratchFolder() throws(PairSafeError) -> [UInt8] {
        let runtime = ThisProcess.environment("XDG_RUNTIME_DIR").flatMap { access($0.terminated, W_OK) == 0 ? $0 : nil }
        let parent = runtime ?? Array("/tmp".utf8)
        var path = (((try? Folder.resolve(parent)) ?? parent) + "/pairsafe-XXXXXX".utf8).terminated
        guard mkdtemp(&path) != nil else { throw .privateMountFailed(errno) }
        return path.dropLast().map { UInt8(bitPattern: $0) }
    }

    private func start(_ options: [String], on folder: [UInt8], socket: File?) throws(PairSafeError) -> TrustedProcess {
        try TrustedProcess(
            path: program.path, arguments: (options + ["--"]).map { Array($0.utf8) } + [folder],
            environment: [Array("_FUSE_COMMFD=0".utf8)], input: socket)
    }
}

extension PairSafeError {
    static func privateMountFailed(_ code: Int32) -> PairSafeError {
        .system(SystemError("mount", code: code), while: "make a private mount")
    }
}
