import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// `view` and `browse`.
struct ViewCommands {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let graphics: GraphicsChoice?

    func view(_ arguments: Arguments) async throws {
        try await present(arguments, command: .view) { selection, bell in
            Viewer(selection, loader: ItemLoader(safe: safe, bell: bell))
        }
    }

    func browse(_ arguments: Arguments) async throws {
        let album = arguments.value(of: .album)
        if album != nil { _ = try ItemTree(of: safe, album: album) }
        try await present(arguments, command: .browse) { Gallery($0.items, album: album, safe: safe, bell: $1) }
    }

    private func present(
        _ arguments: Arguments, command: PromptCommand, scene: (Selection, WakeUpPipe) -> any Scene
    ) async throws {
        guard let terminal = frontEnd as? TerminalFrontEnd else {
            throw PairSafeError(
                .failed, "needs-terminal",
                "\"\(command.rawValue)\" draws on a terminal, so it cannot run in a script or with --json. "
                    + "\"export\" hands out items, if your partner agrees.")
        }
        let choice = try GraphicsChoice(in: arguments) ?? self.graphics ?? .fromEnvironment()
        let graphics = try Graphics(choice) { ThisProcess.environment($0).map { String(decoding: $0, as: UTF8.self) } }
        let (words, changes) = (arguments.operands, ChangeStream(of: safe, following: [.items, .transit, .link]))
        var tree = try ItemTree(of: safe)
        let items = words.isEmpty ? tree.items : try tree.select(words)
        let watcher = SafeWatcher(safe: safe, changes: changes, bell: terminal.bell) { items in
            guard !words.isEmpty else { return items }
            var tree = ItemTree(items)
            let nodes = words.flatMap { (try? tree.nodes(named: $0)) ?? [] }
            return tree.items(in: nodes)
        }
        let show = Show(
            safe: safe, scene: scene(Selection(items), terminal.bell), graphics: graphics, watcher: watcher,
            bell: terminal.bell)
        while true {
            let ending = Reply<Show.Ending>()
            await withTaskCancellationHandler {
                await terminal.takeOver { ending.give(show.run(on: $0)) }
            } onCancel: {
                show.cancel()
            }
            switch await ending.value() {
            case .questioned: continue
            case .requested(.play(let item)):
                let player = PlayerView(safe: safe, item: item)
                if command == .view, items.count == 1 { return try await player.show(on: frontEnd) }
                do { try await player.show(on: frontEnd) } catch { show.report(.describing(error)) }
            case .requested(.fail(let error)): throw error
            case .requested(.leave), nil: return
            }
        }
    }

}
