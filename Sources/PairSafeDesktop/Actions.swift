import CDesktop

/// What buttons, menus and keys name as `win.…` in the layouts.
struct Actions {
    private let window: Object

    init(of window: Object) { self.window = window }

    func add(_ name: String, _ perform: @escaping () -> Void) {
        let action = Object(g_simple_action_new(name, nil))
        action.on("activate", perform)
        g_action_map_add_action(window.c(), action.c())
    }

    func addSwitch(_ name: String, isOn: Bool, _ changed: @escaping (Bool) -> Void) {
        let action = Object(g_simple_action_new_stateful(name, nil, g_variant_new_boolean(isOn ? 1 : 0)))
        var isOn = isOn
        action.on("notify::state") {
            isOn.toggle()
            changed(isOn)
        }
        g_action_map_add_action(window.c(), action.c())
    }

    func enable(_ name: String, if isEnabled: Bool) {
        g_simple_action_set_enabled(g_action_map_lookup_action(window.c(), name), isEnabled ? 1 : 0)
    }
}
