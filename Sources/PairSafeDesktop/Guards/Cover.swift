import CDesktop

/// Hides what is private while another window has the focus.
final class Cover {
    var isNeeded: Bool = false { didSet { update() } }
    var onChange: (_ isCovered: Bool) -> Void = { _ in }
    private let layout: Layout
    private var isOff: Bool
    /// The choice is kept by this empty file being there.
    private let mark: String = String(cString: g_get_user_config_dir()) + "/pairsafe-desktop-no-cover"

    init(_ layout: Layout, actions: Actions, isOff: Bool) {
        (self.layout, self.isOff) = (layout, isOff || access(mark, F_OK) == 0)
        layout["window"].on("notify::is-active") { [self] in update() }
        actions.addSwitch("covering", isOn: !self.isOff) { [self] isOn in
            self.isOff = !isOn
            g_mkdir_with_parents(g_get_user_config_dir(), 0o700)
            _ = isOn ? unlink(mark) : g_file_set_contents(mark, "", 0, nil)
        }
    }

    private func update() {
        let isCovered = isNeeded && !isOff && !layout["window"].has("is-active")
        guard isCovered != layout["cover"].has("visible") else { return }
        layout["cover"].show(if: isCovered)
        layout["content"].set("opacity", fraction: isCovered ? 0 : 1)
        onChange(isCovered)
    }
}
