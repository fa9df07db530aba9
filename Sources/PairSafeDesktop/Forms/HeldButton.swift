import CDesktop

/// A button that acts only when the pointer or the space bar has held it down for two seconds. A click does nothing.
final class HeldButton {
    private static let duration: Duration = .seconds(2)

    private var isKeyDown: Bool = false
    private var since: ContinuousClock.Instant?
    private var isGone: Bool = false

    static func watch(_ button: Object, showing bar: Object, _ act: @escaping () -> Void) {
        let (hold, keys) = (HeldButton(), Object(gtk_event_controller_key_new()))
        bar.show(if: true)
        gtk_event_controller_set_propagation_phase(keys.c(), GTK_PHASE_CAPTURE)
        keys.handle("key-pressed") { arguments in
            hold.isKeyDown = g_value_get_uint(arguments) == GDK_KEY_space
            return hold.isKeyDown
        }
        keys.on("key-released") { hold.isKeyDown = false }
        gtk_widget_add_controller(button.c(), keys.c())
        for widget in [button, bar] { widget.on("destroy") { hold.isGone = true } }
        MainLoop.every(milliseconds: 40) {
            guard !hold.isGone else { return false }
            let share = hold.share(of: button)
            bar.set("fraction", fraction: min(share, 1))
            if share >= 1 { act() }
            return share < 1
        }
    }

    private func share(of button: Object) -> Double {
        let flags = gtk_widget_get_state_flags(button.c()).rawValue
        // A key that is let go in another window is never heard of.
        if !button.has("has-focus") || flags & GTK_STATE_FLAG_BACKDROP.rawValue != 0 { isKeyDown = false }
        let pressed = GTK_STATE_FLAG_ACTIVE.rawValue | GTK_STATE_FLAG_PRELIGHT.rawValue
        since = isKeyDown || flags & pressed == pressed ? since ?? .now : nil
        return since.map { (.now - $0) / Self.duration } ?? 0
    }
}
