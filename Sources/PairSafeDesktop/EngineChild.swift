import CDesktop
import Glibc
import PairSafeWire

/// Starts the engine beside this program, and carries packets to and from it.
final class EngineChild {
    var onPacket: (any Packet) -> Void = { _ in }
    var onEnd: () -> Void = {}
    private let options: [String]
    private var running: (process: Object, socket: Int32, source: UInt32)?
    private var reader: PacketReader?

    init(options: [String]) { self.options = options }

    func start() {
        var ends: [Int32] = [-1, -1]
        guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0 else {
            return onEnd()
        }
        // An engine that has stopped reading must not hold up the window, which still has to blank itself.
        var patience = timeval(tv_sec: 0, tv_usec: 200_000)
        setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, socklen_t(MemoryLayout<timeval>.size))
        let launcher = Object(g_subprocess_launcher_new(GSubprocessFlags(rawValue: 0)))
        g_subprocess_launcher_take_fd(launcher.c(), ends[1], Packets.engineDescriptor)
        let words = ([Translation.programFolder + "pairsafe", Packets.engineArgument] + options).map { strdup($0) }
        let process = g_subprocess_launcher_spawnv(launcher.c(), words.map { UnsafePointer($0) } + [nil], nil)
        for word in words { free(word) }
        g_object_unref(launcher.raw)
        guard process != nil else {
            close(ends[0])
            return onEnd()
        }
        reader = PacketReader(socket: ends[0])
        let source = MainLoop.whenReadable(ends[0]) { [self] in
            receive()
            return true
        }
        running = (Object(process), ends[0], source)
    }

    /// Takes a few packets at most, so that the window stays awake.
    func receive() {
        for _ in 0..<32 {
            switch reader?.next(waiting: false) {
            case .packet(let packet): onPacket(packet)
            case .ended: return kill()
            case .nothingYet, nil: return
            }
        }
    }

    func send(_ packet: some Packet) {
        if let running, !Packets.write(Packets.sealed(packet), to: running.socket) { kill() }
    }

    func kill() {
        guard let (process, socket, source) = running else { return }
        (running, reader) = (nil, nil)
        g_source_remove(source)
        g_subprocess_force_exit(process.c())
        g_object_unref(process.raw)
        close(socket)
        onEnd()
    }
}
