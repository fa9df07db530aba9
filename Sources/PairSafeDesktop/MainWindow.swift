import CDesktop
import PairSafeWire

/// Hands each packet to the part that draws it, and shows a safe only while the engine's heartbeats come.
final class MainWindow {
    private(set) var isClosed: Bool = false
    private let layout: Layout = Layout(PackageResources.window_ui)
    private let engine: EngineChild
    private let actions: Actions
    private let forms: FormStack
    private let toasts: Toasts
    private let cover: Cover
    private let library: LibraryPage
    private let viewer: ViewerPage
    private var lastHeartbeat: ContinuousClock.Instant?
    private var lastActivity: ContinuousClock.Instant = .now
    private var window: Object { layout["window"] }
    private var isOpen: Bool { lastHeartbeat != nil }

    init(engineOptions: [String], neverCovers: Bool) {
        engine = EngineChild(options: engineOptions)
        actions = Actions(of: layout["window"])
        (forms, toasts) = (FormStack(layout["forms"], over: layout["window"]), Toasts(layout["toasts"]))
        cover = Cover(layout, actions: actions, isOff: neverCovers)
        (library, viewer) = (
            LibraryPage(engine: engine, actions: actions), ViewerPage(engine: engine, actions: actions)
        )
        for page in [library.root, viewer.root] { gtk_stack_add_child(layout["pages"].c(), page.c()) }
        connectActions()
        connectEvents()
        arrange()
        gtk_window_present(window.c())
        engine.start()
    }

    private func connectActions() {
        for deed in Deed.allCases {
            actions.add(deed.rawValue) { [self] in
                deed == .lock ? lock() : engine.send(viewer.isShown ? viewer.wish(deed) : library.wish(deed))
            }
        }
        actions.add("quit") { [self] in gtk_window_close(window.c()) }
        actions.add("fullScreen") { [self] in window.set("fullscreened", !window.has("fullscreened")) }
        actions.add("keys") { [self] in
            let keys = Layout(PackageResources.keys_ui)
            keys["keys"].set("transient-for", to: window)
            gtk_window_present(keys["keys"].c())
        }
    }

    private func connectEvents() {
        engine.onPacket = { [self] in take($0) }
        engine.onEnd = { [self] in
            blank()
            let text = tr(
                "The part of pairsafe that holds the keys has stopped, or could not be started. Nothing is open.")
            forms.push(
                Form(
                    tr("Locked"), text, icon: "dialog-warning-symbolic", buttons: [.init(.suggested, tr("Start Again"))]
                )
            ) { [self] _ in
                forms.removeAll()
                engine.start()
            }
        }
        (forms.onChange, library.onChange) = ({ [self] in arrange() }, { [self] in arrange() })
        cover.onChange = { [self] isCovered in isCovered ? engine.send(Gesture(.cover)) : forms.guardAgain() }
        window.on("close-request") { [self] in isClosed = true }
        window.on("notify::fullscreened") { [self] in arrange() }
        let (keys, pointer) = (Object(gtk_event_controller_key_new()), Object(gtk_event_controller_motion_new()))
        for (controller, signal) in [(keys, "key-pressed"), (pointer, "motion")] {
            gtk_event_controller_set_propagation_phase(controller.c(), GTK_PHASE_CAPTURE)
            controller.on(signal) { [self] in noteActivity() }
            gtk_widget_add_controller(window.c(), controller.c())
        }
        LocalFiles.acceptDrops(on: window) { [self] paths in
            guard isOpen, forms.isEmpty else { return false }
            var wish = Wish(.importFiles)
            wish.paths = paths
            paths.isEmpty ? toasts.show(Remark(tr("That is not a file on this computer."))) : engine.send(wish)
            return true
        }
        SessionWatch.start { [self] in lock() }
        MainLoop.every(milliseconds: 100) { [self] in
            engine.receive()
            if let lastHeartbeat, lastHeartbeat + Heartbeat.patience < .now { engine.kill() }
            return true
        }
    }

    private func take(_ packet: any Packet) {
        switch packet {
        case let form as Form: forms.push(form) { [engine] in engine.send($0) }
        case let gone as FormGone: forms.remove(gone.id)
        case let remark as Remark: toasts.show(remark)
        case let labour as Labour: show(labour)
        case let beat as Heartbeat: hear(beat)
        case is Blank: blank()
        case let cell as Cell where isOpen: library.show(cell)
        case let footage as Footage where isOpen: viewer.show(footage)
        case let listing as Listing where isOpen: library.show(listing)
        case let sight as Sight where isOpen:
            viewer.show(sight)
            arrange()
        default: break
        }
    }

    private func hear(_ beat: Heartbeat) {
        let wasOpen = isOpen
        lastHeartbeat = .now
        layout["presence"].set("subtitle", beat.presence)
        viewer.show(presence: beat.presence, if: window.has("fullscreened"))
        if !wasOpen { arrange() }
        library.askForCells()
    }

    private func show(_ labour: Labour) {
        layout["labour"].show(if: !labour.text.isEmpty)
        layout["labourText"].say(labour.text)
        layout["labourBar"].set("fraction", fraction: Double(max(0, min(labour.thousandths, 1_000))) / 1_000)
        layout["labourStop"].show(if: labour.isCancellable && isOpen)
    }

    /// The window does not wait for the engine's word. If that never comes, the missed heartbeats end the engine.
    private func lock() {
        if isOpen { layout["content"].show(if: false) }
        engine.send(Wish(.lock))
    }

    private func blank() {
        lastHeartbeat = nil
        layout["presence"].set("subtitle", "")
        layout["content"].show(if: true)
        for clipboard in [gtk_widget_get_clipboard(window.c()), gtk_widget_get_primary_clipboard(window.c())]
        where gdk_clipboard_is_local(clipboard) != 0 {
            gdk_clipboard_set_content(clipboard, nil)
        }
        toasts.dismissAll()
        show(Labour())
        library.clear()
        viewer.show(Sight())
        forms.removeAll()
    }

    /// Puts the right page in front, and offers the deeds that fit it.
    private func arrange() {
        let (pages, page) = (layout["pages"], !isOpen ? layout["closed"] : viewer.isShown ? viewer.root : library.root)
        let needsFocus =
            forms.isEmpty && (!pages.has("sensitive") || Object(gtk_stack_get_visible_child(pages.c())) != page)
        page.show(if: true)
        pages.set("visible-child", to: page)
        // A screen reader would also read the pages behind.
        for other in [layout["closed"], library.root, viewer.root] where other != page { other.show(if: false) }
        pages.set("sensitive", forms.isEmpty)
        layout["closed"].set("spinning", !isOpen && forms.isEmpty)
        layout["forms"].style("over-safe", if: isOpen)
        layout["header"].show(if: !(viewer.isShown && window.has("fullscreened")))
        let deeds = !isOpen ? [] : !forms.isEmpty ? [.lock, .cancel] : viewer.isShown ? viewer.deeds : library.deeds
        for deed in Deed.allCases { actions.enable(deed.rawValue, if: deeds.contains(deed)) }
        if needsFocus, isOpen { viewer.isShown ? viewer.focus() : library.focus() }
        cover.isNeeded = isOpen || forms.showsSecret
    }

    private func noteActivity() {
        guard isOpen, lastActivity + .seconds(1) < .now else { return }
        lastActivity = .now
        engine.send(Gesture(.activity))
    }
}
