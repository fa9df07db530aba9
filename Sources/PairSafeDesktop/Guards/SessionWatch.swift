import CDesktop
import PairSafeWire

/// Hears when the screen locks or the machine is about to sleep. A false alarm only locks, so any sender is believed.
enum SessionWatch {
    private typealias Signal = (interface: String, arguments: String)

    private static var sleepDelay: Int32 = -1

    static func start(_ lock: @escaping () -> Void) {
        if let session = g_bus_get_sync(G_BUS_TYPE_SESSION, nil, nil) {
            // Each desktop has its own name for the same interface.
            listen(to: "ActiveChanged", on: session) {
                if $0.interface.hasSuffix(".ScreenSaver"), $0.arguments == "(true,)" { lock() }
            }
        }
        guard let system = g_bus_get_sync(G_BUS_TYPE_SYSTEM, nil, nil) else { return }
        let delaySleep = { if sleepDelay < 0 { sleepDelay = desktop_delay_sleep(system, tr("Locking the safe")) } }
        delaySleep()
        listen(to: "Lock", of: "org.freedesktop.login1.Session", on: system) { _ in lock() }
        listen(to: "PrepareForSleep", of: "org.freedesktop.login1.Manager", on: system) { signal in
            guard signal.arguments == "(true,)" else { return delaySleep() }
            lock()
            // Time to draw the empty window, which is what the machine wakes up with.
            MainLoop.after(milliseconds: 400) {
                if sleepDelay >= 0 { close(sleepDelay) }
                sleepDelay = -1
            }
        }
    }

    private static func listen(
        to member: String, of interface: String? = nil, on bus: OpaquePointer, _ take: @escaping (Signal) -> Void
    ) {
        let callback = Callback<Signal>.retain {
            take($0)
            return true
        }
        g_dbus_connection_signal_subscribe(
            bus, nil, interface, member, nil, nil, GDBusSignalFlags(rawValue: 0),
            { _, _, _, interface, _, arguments, data in
                guard let interface, let text = g_variant_print(arguments, 0) else { return }
                defer { g_free(text) }
                _ = Callback<Signal>.call(data, with: (String(cString: interface), String(cString: text)))
            }, callback, { releaseCallback($0) })
    }
}
