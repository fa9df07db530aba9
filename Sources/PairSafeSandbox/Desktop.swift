import PairSafeSystem

/// Where this session's display and sound are, according to the environment.
package struct Desktop {
    package static var current: Desktop { Desktop() }

    private static let passedOn: [String] = [
        "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "XCURSOR_SIZE",
        "XCURSOR_THEME", "PIPEWIRE_REMOTE",
    ]

    private let home: String = String(decoding: ThisProcess.homeFolder() ?? [], as: UTF8.self)
    private let runtime: String = variable("XDG_RUNTIME_DIR") ?? "/nonexistent"
    /// A display on another host, as SSH forwards one, would need IP.
    private let x11: String? = variable("DISPLAY").flatMap { $0.hasPrefix(":") || $0.hasPrefix("unix:") ? $0 : nil }
    private let wayland: String? = variable("WAYLAND_DISPLAY")

    var hasX11: Bool { x11 != nil }
    package var hasDisplay: Bool { hasX11 || wayland != nil }

    private var x11Cookie: String { variable("XAUTHORITY") ?? "\(home)/.Xauthority" }
    private var pulseCookie: String { variable("PULSE_COOKIE") ?? "\(home)/.config/pulse/cookie" }

    var environment: [String] {
        Self.passedOn.compactMap { name in variable(name).map { "\(name)=\($0)" } }
            + (x11.map { ["DISPLAY=\($0)", "XAUTHORITY=\(x11Cookie)"] } ?? [])
            + ["PULSE_SERVER=unix:\(inRuntimeFolder(pulseSocket))", "PULSE_COOKIE=\(pulseCookie)"]
            + ["MESA_SHADER_CACHE_DISABLE=true", "__GL_SHADER_DISK_CACHE=0"]
    }

    var settings: [String] {
        let names = ["alsa", "asound.conf", "pulse", "pipewire", "machine-id", "drirc", "glvnd", "vulkan"]
        return names.map { "/etc/\($0)" } + ["/sys/devices", "/sys/bus/pci", pulseCookie] + (hasX11 ? [x11Cookie] : [])
    }

    var devices: [String] { ["/dev/dri", "/dev/snd", "/dev/nvidiactl", "/dev/nvidia0", "/dev/nvidia-modeset"] }

    var sockets: [String] {
        let named = [wayland, variable("PIPEWIRE_REMOTE") ?? "pipewire-0", pulseSocket].compactMap { $0 }
        return named.map(inRuntimeFolder) + (hasX11 ? ["/tmp/.X11-unix"] : [])
    }

    private func inRuntimeFolder(_ path: String) -> String { path.hasPrefix("/") ? path : "\(runtime)/\(path)" }

    /// Always named to the child: to look for it, PulseAudio's library would first have to make a folder.
    private var pulseSocket: String {
        guard let server = variable("PULSE_SERVER") else { return "pulse/native" }
        return server.hasPrefix("unix:") ? String(server.dropFirst("unix:".count)) : server
    }
}

private func variable(_ name: String) -> String? {
    ThisProcess.environment(name).map { String(decoding: $0, as: UTF8.self) }
}
