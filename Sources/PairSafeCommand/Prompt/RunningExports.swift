import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem

/// The ways out of an open safe that outlast a command: its mount, and the programs that were given an item.
final class RunningExports: Sendable {
    let commands: CommandExporter
    private let safe: OpenSafe
    private let frontEnd: any FrontEnd
    /// Held while mounting, so that `close` cannot miss a mount that is on its way.
    private let current: Monitor<Mount?> = Monitor(nil, on: SystemScheduler())

    init(safe: OpenSafe, frontEnd: any FrontEnd) {
        self.safe = safe
        self.frontEnd = frontEnd
        commands = CommandExporter(safe: safe)
    }

    func clearDeadMounts() async { try? await onOwnThread { MountTable.clearDeadMounts() } }

    func mount(on word: Word) async throws {
        let folder = word.expandingTilde.bytes
        let plan = try await onOwnThread { [self] in
            if let mount = current.withLock({ $0 }), !mount.isGone {
                let text = "The safe is mounted on \(readable(mount.folder)) already. \"unmount\" ends that."
                throw PairSafeError(.failed, "already-mounted", text)
            }
            return try Mount.Plan(on: folder)
        }
        let permit = try await safe.requestMount()
        try await onOwnThread { [self] in
            try current.withLock { current in
                guard safe.lockReason == nil else { throw PairSafeError.interrupted }
                let mount = try Mount(safe, as: plan, permit: permit) { [frontEnd] in
                    frontEnd.show(Self.messages(for: $0))
                }
                current = mount
                let path = readable(mount.folder)
                let text = "Mounted on \(path), read-only. Programs that read it may keep copies."
                frontEnd.show(Output(JSONEvent("mounted", ["folder": path]), [text]))
            }
        }
    }

    func unmount() async throws {
        guard await close() else { throw PairSafeError(.failed, "not-mounted", "The safe is not mounted.") }
    }

    /// Returns once the mount is gone, and false if there was none.
    @discardableResult
    func close() async -> Bool {
        let wasMounted = try? await onOwnThread { [current] in
            guard let mount = current.withLock({ $0.take() }), !mount.isGone else { return false }
            mount.unmount()
            return true
        }
        return wasMounted ?? true
    }

    private static func messages(for ending: Mount.Ending) -> [Output] {
        func unmounted(_ reason: String, _ text: String, tone: Output.Tone) -> [Output] {
            [Output(JSONEvent("unmounted", ["reason": reason]), [text], tone: tone)]
        }
        return switch ending {
        case .locked: []
        case .asked: unmounted("you", "Unmounted.", tone: .result)
        case .exportTurnedOff: unmounted("export-off", "Unmounted, because export was turned off.", tone: .news)
        case .unmountedElsewhere: unmounted("outside", "Another program unmounted the safe.", tone: .news)
        }
    }
}
