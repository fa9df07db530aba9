import CDesktop
import Glibc
import PairSafeWire

/// The `pairsafe-desktop` program. It holds no key and decides nothing: it draws what its engine says.
@main
enum DesktopMain {
    static let applicationID: String = "org.pairsafe.Desktop"

    static func main() {
        // Portals need a process that is dumpable. The kernel takes a limit of one byte to forbid core files and pipes alike.
        var limit = rlimit(rlim_cur: 1, rlim_max: 1)
        setrlimit(__rlimit_resource_t(RLIMIT_CORE.rawValue), &limit)
        Translation.begin()
        let arguments = CommandLine.arguments.dropFirst()
        if arguments.contains("--help") {
            return print(
                "Usage: pairsafe-desktop [--no-cover] [OPTIONS]\n"
                    + tr("It takes the options of “pairsafe open” that say where the keys and the partner are."))
        }
        g_set_prgname(applicationID)
        guard gtk_init_check() != 0 else {
            fputs(
                tr("pairsafe-desktop needs a graphical desktop. In a terminal, use pairsafe.") + "\n",
                fdopen(STDERR_FILENO, "w"))
            exit(EXIT_FAILURE)
        }
        adw_init()
        let settings = Object(gtk_settings_get_default())
        // Selected text goes to the primary clipboard.
        for name in ["gtk-recent-files-enabled", "gtk-entry-select-on-focus", "gtk-label-select-on-focus"] {
            settings.set(name, false)
        }
        let style = Object(gtk_css_provider_new())
        gtk_css_provider_load_from_data(style.c(), String(decoding: PackageResources.style_css, as: UTF8.self), -1)
        gtk_style_context_add_provider_for_display(
            gdk_display_get_default(), style.c(), UInt32(GTK_STYLE_PROVIDER_PRIORITY_APPLICATION))
        let window = MainWindow(
            engineOptions: arguments.filter { $0 != "--no-cover" }, neverCovers: arguments.contains("--no-cover"))
        while !window.isClosed { g_main_context_iteration(nil, 1) }
    }
}
