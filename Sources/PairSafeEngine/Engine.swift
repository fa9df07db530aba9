import Glibc
import PairSafe
import PairSafeSystem
import PairSafeWire

/// The window's hardened child. It holds the keys and makes every decision, and the window only draws what it is told.
package final class Engine: Sendable {
    package struct Settings: Sendable {
        let home: [UInt8]
        let rendezvous: Rendezvous
        let idleLimit: Duration?

        package init(home: [UInt8], rendezvous: Rendezvous, idleLimit: Duration?) {
            (self.home, self.rendezvous, self.idleLimit) = (home, rendezvous, idleLimit)
        }
    }

    private struct State {
        /// From one asking of the passphrase to the next.
        var sitting: Task<String, Never>?
        var visit: SafeVisit?
        var isEnding: Bool = false
    }

    /// How long a lock may take to reach the disk and the partner, once the window is gone.
    private static let patience: Duration = .seconds(3)

    let settings: Settings
    let desk: FormDesk = FormDesk(link: WindowLink())
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    private init(_ settings: Settings) { self.settings = settings }

    /// A failure of `settings` is shown in the window.
    package static func run(_ settings: () throws -> Settings) -> Never {
        guard WindowLink.isFromWindow else { exit(EXIT_FAILURE) }
        _ = fcntl(Packets.engineDescriptor, F_SETFD, FD_CLOEXEC)
        Translation.begin()
        do {
            try Engine(settings()).serve()
        } catch {
            let link = WindowLink()
            link.send(
                Form(
                    tr("pairsafe Cannot Start"), PairSafeError.describing(error).message,
                    icon: "dialog-warning-symbolic"))
            link.receive { _ in }
        }
        exit(EXIT_SUCCESS)
    }

    /// While a safe is open, the window's wishes go to it.
    func attend(_ visit: SafeVisit?) { state.withLock { $0.visit = visit } }

    private func serve() {
        // An unlocked machine can make a backup or destroy a safe. An open safe has an idle limit of its own.
        desk.whenIgnored.withLock { $0 = { [self] in if state.withLock({ $0.visit == nil }) { lock() } } }
        let hasEnded = Monitor(false, on: SystemScheduler())
        Task {
            var news = ""
            while let sitting = nextSitting(saying: news) { news = await sitting.value }
            hasEnded.update { $0 = true }
        }
        desk.link.receive { packet in
            switch packet {
            case let reply as FormReply: desk.take(reply)
            case let order as Wish where order.deed == .lock: lock()
            default: state.withLock { $0.visit }?.take(packet)
            }
        }
        state.withLock { $0.isEnding = true }
        lock()
        _ = hasEnded.wait(until: SystemScheduler().now + Self.patience) { $0 ? true : nil }
    }

    private func nextSitting(saying news: String) -> Task<String, Never>? {
        state.withLock { state in
            state.sitting = state.isEnding ? nil : Task { await sit(saying: news) }
            return state.sitting
        }
    }

    /// Returns what the next asking of the passphrase should say.
    private func sit(saying news: String) async -> String {
        do {
            let machine = try await Entrance(engine: self).enter(saying: news)
            defer { machine.close() }
            return try await Lobby(engine: self, machine: machine).run()
        } catch {
            await desk.report(error)
            return ""
        }
    }

    /// Also forgets a machine that is only unlocked, and ends any wait to open again.
    private func lock() {
        let (visit, sitting) = state.withLock { ($0.visit, $0.sitting) }
        visit?.safe.lock()
        sitting?.cancel()
    }
}
