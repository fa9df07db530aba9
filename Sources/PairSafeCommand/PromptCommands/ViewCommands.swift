import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// `view` and `browse`.
struct ViewCommands {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let graphics: GraphicsChoice?

    func view(_ arguments: Arguments) async throws {
        let isFiltered = ItemFilter.options.contains(where: arguments.has)
        guard isFiltered || !arguments.operands.isEmpty else {
            throw PairSafeError.usage(
                "\"view\" needs NAME..., or a filter such as --album. Usage: \(PromptCommand.view.synopsis)")
        }
        try await present(arguments, command: .view, isFiltered: isFiltered) { items, bell in
            Viewer(Selection(items), loader: ItemLoader(safe: safe, bell: bell))
        }
    }

    func browse(_ arguments: Arguments) async throws {
        // An album alone is only where the gallery starts: the others are a key away.
        let isFiltered = ItemFilter.options.contains { $0 != .album && arguments.has($0) }
        try await present(arguments, command: .browse, isFiltered: isFiltered) { items, bell in
            let contents = GalleryContents(items, album: arguments.value(of: .album), showsFolders: !isFiltered)
            return Gallery(contents, safe: safe, bell: bell)
        }
    }

    private func present(
        _ arguments: Arguments, command: PromptCommand, isFiltered: Bool, scene: ([Item], WakeUpPipe) -> any ItemScene
    ) async throws {
        let choice = try ItemChoice(arguments, in: safe, on: frontEnd)
        if arguments.has(.album) { _ = try choice.tree(naming: []) }
        guard let terminal = frontEnd as? TerminalFrontEnd else {
            throw PairSafeError(
                .failed, "needs-terminal",
                "\"\(command.rawValue)\" draws on a terminal, so it cannot run in a script or with --json. "
                    + "\"export\" hands out items, if your partner agrees.")
        }
        let presenter = try Presenter(of: safe, on: terminal, choice: GraphicsChoice(in: arguments) ?? graphics)
        let words = arguments.operands
        var tree = try ItemTree(of: safe, naming: words, for: frontEnd)
        let (chosen, dates) =
            isFiltered
            ? try await choice.itemsAndDates(named: words, in: tree)
            : (words.isEmpty ? tree.items : try tree.select(words), nil)
        if isFiltered, chosen.isEmpty { return frontEnd.show(.hint("No item is like that.")) }

        // Dates are read only once, above, so an item that arrives later counts as having none.
        let companions = Companions(in: safe)
        let watcher = presenter.watcher { [filter = choice.filter] all in
            var tree = ItemTree(all, listedBy: "ls", for: terminal)
            let nodes = words.flatMap { (try? tree.nodes(named: $0)) ?? [] }
            let named = words.isEmpty ? all : tree.items(in: nodes)
            return companions.sift(
                isFiltered ? filter.arranged(named.filter(filter.passes), survey: dates) : named, among: all)
        }
        let items = try await onOwnThread { [all = tree.items] in
            companions.sift(chosen, among: words.isEmpty ? all : try Excerpt.neighbours(of: chosen, in: safe))
        }
        let (trash, bell) = (UndoableTrash(of: safe), presenter.bell)
        defer { if trash.count > 0 { frontEnd.show(.trashedAfterLooking(trash.count)) } }
        try await presenter.present(
            TidyingScene(
                scene(items, bell), safe: safe, companions: companions, trash: trash, watcher: watcher, bell: bell),
            watcher: watcher,
            leavesAfterPlaying: command == .view && items.count == 1)
    }
}
