import CConfinement
import Glibc
import PairSafeSystem

/// What a child may do. Under every profile it reads only the system's own files, writes none, starts no process,
/// signals nobody and has no IP network.
package struct Confinement: Sendable {
    package enum Profile: Equatable, Sendable {
        /// Only its descriptors.
        case decoder
        /// Also these device files.
        case camera(devices: [String])
        /// Also the display and sound.
        case player
    }

    package let profile: Profile
    /// The child is killed when this has passed.
    package let time: Duration?
    /// Bytes that it may allocate.
    package let memory: Int

    package init(_ profile: Profile, time: Duration?, memory: Int) {
        self.profile = profile
        self.time = time
        self.memory = memory
    }

    private static let systemPaths: [String] = [
        "/usr", "/lib", "/lib64", "/bin", "/nix/store", "/gnu/store", "/etc/ld.so.cache", "/etc/fonts",
        "/var/cache/fontconfig", "/var/lib/ghostscript", "/sys/devices/system/cpu", "/dev/urandom",
    ]

    /// Leaves room for mapped libraries. Graphics drivers reserve far more than they use, so a player has no bound.
    var addressSpace: Int { profile == .player ? 0 : memory + (1 << 30) }

    var environment: [String] {
        // Each arena of malloc reserves 64 MiB of the address space.
        let common = ["LC_ALL=C.UTF-8", "HOME=/nonexistent", "MALLOC_ARENA_MAX=2", "SWIFT_BACKTRACE=enable=no"]
        // Tesseract is slower with threads than without, when it cannot have every core.
        return common + (profile == .player ? Desktop().environment : ["OMP_THREAD_LIMIT=1"])
    }

    func makeRuleset(for program: Program) throws(SystemError) -> File {
        let desktop = profile == .player ? Desktop() : nil
        // X11's client library gives up if it is refused the abstract socket, which it tries first.
        let ruleset = File(owning: try uninterrupted("landlock") { confinement_make_ruleset(desktop?.hasX11 == true) })
        func allow(_ paths: [String], _ grant: Int) {
            // A path that this system lacks is simply not granted.
            for path in paths { confinement_allow_path(ruleset.descriptor, path, Int32(grant)) }
        }
        allow(Self.systemPaths + [program.path], CONFINEMENT_READ)
        allow(["/dev/null"], CONFINEMENT_DEVICE)
        confinement_allow_loaded_libraries(ruleset.descriptor)
        if case .camera(let devices) = profile { allow(devices, CONFINEMENT_DEVICE) }
        if let desktop {
            allow(desktop.settings, CONFINEMENT_READ)
            allow(desktop.devices, CONFINEMENT_DEVICE)
            allow(desktop.sockets, CONFINEMENT_CONNECT)
        }
        return ruleset
    }
}
