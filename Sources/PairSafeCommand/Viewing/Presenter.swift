import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// Gives a scene the terminal until the person leaves, and takes it back meanwhile for questions and the player.
struct Presenter {
    private let safe: OpenSafe
    private let terminal: TerminalFrontEnd
    private let graphics: Graphics
    private let changes: ChangeStream

    /// Make it before listing the items, so that no change falls between.
    init(of safe: OpenSafe, on terminal: TerminalFrontEnd, choice: GraphicsChoice?) throws {
        self.safe = safe
        self.terminal = terminal
        graphics = try Graphics(choice ?? .fromEnvironment()) {
            ThisProcess.environment($0).map { String(decoding: $0, as: UTF8.self) }
        }
        changes = ChangeStream(of: safe, following: [.items, .transit, .link])
    }

    var bell: WakeUpPipe { terminal.bell }

    func watcher(choosing choose: @escaping @Sendable ([Item]) -> [Item]) -> SafeWatcher {
        SafeWatcher(safe: safe, changes: changes, bell: bell, choose: choose)
    }

    func present(_ scene: any Scene, watcher: SafeWatcher, leavesAfterPlaying: Bool = false) async throws {
        let show = Show(safe: safe, scene: scene, graphics: graphics, watcher: watcher, bell: bell)
        while true {
            let ending = Reply<Show.Ending>()
            await withTaskCancellationHandler {
                await terminal.takeOver { ending.give(show.run(on: $0)) }
            } onCancel: {
                show.cancel()
            }
            switch await ending.value() {
            case .questioned: continue
            case .requested(.play(let item)) where leavesAfterPlaying:
                return try await PlayerView(safe: safe, item: item, start: 0).show(on: terminal)
            case .requested(.play(let item)): await play(item, from: 0, reportingTo: show)
            case .requested(.playMotion(let item, let start)): await play(item, from: start, reportingTo: show)

            case .requested(.askPassword(let slot, let failure)):
                let label = escapingHiddenCharacters(failure.message) + "\nPassword: "
                if let password = try await HeldLine(label, safe: safe).read(on: terminal) {
                    slot.fill(with: password)
                } else if leavesAfterPlaying {
                    throw failure
                }
            case .requested(.fail(let error)): throw error
            case .requested(.leave), nil: return
            }
        }
    }

    private func play(_ item: Item, from start: Int, reportingTo show: Show) async {
        do { try await PlayerView(safe: safe, item: item, start: start).show(on: terminal) } catch {
            show.report(.describing(error))
        }
    }
}
