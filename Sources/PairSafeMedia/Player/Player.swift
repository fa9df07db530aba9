import Glibc
import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// Plays one item in a confined mpv: in a window where there is a display, otherwise in coloured blocks.
/// The lock kills it, and so does letting go of it.
package final class Player: Sendable {
    /// The raw value is mpv's command.
    package enum Action: String, CaseIterable, Sendable {
        case togglePause = "cycle pause"
        case back = "seek -5"
        case forward = "seek 5"
        case farBack = "seek -60"
        case farForward = "seek 60"
        case toStart = "seek 0 absolute"
        case nearEnd = "seek -5 absolute"
        case quieter = "add volume -5"
        case louder = "add volume 5"
        case toggleSound = "cycle mute"
        case toggleFullScreen = "cycle fullscreen"
        case quit

        /// mpv's own keys are off, since some of them save screenshots or positions.
        fileprivate var windowKeys: [String] {
            switch self {
            case .togglePause: ["SPACE", "p", "MBTN_RIGHT"]
            case .back: ["LEFT"]
            case .forward: ["RIGHT"]
            case .farBack: ["DOWN"]
            case .farForward: ["UP"]
            case .toStart: ["HOME"]
            case .nearEnd: ["END"]
            case .quieter: ["-"]
            case .louder: ["+"]
            case .toggleSound: ["m"]
            case .toggleFullScreen: ["f", "MBTN_LEFT_DBL"]
            case .quit: ["q", "ESC", "CLOSE_WIN"]
            }
        }
    }

    private struct State {
        var playback: Playback = Playback()

        var isTerminalFocused: Bool = true
        var isPausedForFocus: Bool = false
    }

    private static let options: [String] = [
        // Nothing of the user's is read, and nothing is kept.
        "--no-config", "--load-scripts=no", "--resume-playback=no", "--save-position-on-quit=no", "--cache=no",
        "--input-default-bindings=no", "--terminal=no", "--title=pairsafe", "--force-media-title=pairsafe",
        // An item is one piece of media, never a pointer to others.
        "--demuxer=lavf", "--access-references=no", "--autoload-files=no", "--ytdl=no",
        "--audio-fallback-to-null=yes", "--input-ipc-client=fd://4",
    ]
    private static let memory: Int = 4 << 30
    private static let longestReport: Int = 4096

    private let program: Program
    private let process: ConfinedProcess
    private let control: File
    private let state: Monitor<State>

    /// Waits until mpv has started. Where there is no window, `draw` gets its output for a picture of `terminal` cells,
    /// which a hostile item may have shaped. `start` is where in the item the video begins, as in a motion photo.
    package init(
        _ item: Item, from start: Int, of safe: OpenSafe, terminal: (columns: Int, rows: Int),
        draw: @escaping @Sendable ([UInt8]) -> Void
    ) throws {
        program = try Program("mpv", from: .mpv)
        let (blocks, sockets) = (try makePipe(), try makeSocketPair())
        control = sockets.ours
        state = Monitor(State(), on: SystemScheduler())
        process = try ConfinedProcess(
            program, arguments: Self.options + Self.outputOptions(terminal: terminal) + ["--", "fd://3"],
            confinement: Confinement(.player, time: nil, memory: Self.memory),
            descriptors: [
                nil, blocks.writing, nil,
                try PrivateFile.open(ContentPart(of: safe.reader(of: item), from: start), in: safe), sockets.theirs,
            ])
        safe.whenLocked { [weak process] in process?.stop() }

        for name in Playback.observedProperties { control.send(#"{"command":["observe_property",1,"\#(name)"]}"#) }
        for action in Action.allCases {
            for key in action.windowKeys { control.send(#"keybind "\#(key)" "\#(action.rawValue)""#) }
        }
        SystemScheduler().spawn("player's reports") { [control, state] in Self.follow(control, into: state, of: safe) }
        SystemScheduler().spawn("player's picture") { [pipe = blocks.reading] in
            while let bytes = BorrowedStream(pipe.descriptor).read() { draw(bytes) }
        }
    }

    package var playback: Playback { state.withLock { $0.playback } }
    package var hasEnded: Bool { process.ending != nil }

    package func perform(_ action: Action) { control.send(action.rawValue) }

    /// For a terminal that has lost focus. Playing goes on if it went to the player's own window.
    package func pause() { setTerminalFocus(false) }

    /// Undoes `pause`, but not a pause that the person asked for.
    package func resume() { setTerminalFocus(true) }

    /// Draws the picture afresh, in this much room.
    package func redraw(in size: (columns: Int, rows: Int)) {
        // mpv reads the size only when it sets up its output.
        let commands = [
            "set vo-tct-width \(size.columns)", "set vo-tct-height \(size.rows)", "set vid no", "set vid auto",
        ]
        if !playback.hasWindow { control.send(commands.joined(separator: "; ")) }
    }

    /// Ends the player and waits for that. Throws if it had given up by itself.
    package func close() throws(PairSafeError) {
        process.stop()
        let ending = process.wait()
        if ending == .stopped || ending == .exited(0) { return }
        throw program.failureToStart(judgingBy: ending) ?? PairSafeError(.failed, "cannot-play", Self.cause(of: ending))
    }

    private static func cause(of ending: ConfinedProcess.Ending) -> String {
        let (failedToSetUp, refusedTheFile): (Int32, Int32) = (1, 2)
        switch ending {
        case .exited(failedToSetUp):
            return "mpv could not play, because it gave up before it read the item. It may be older than version 0.35."
        case .exited(refusedTheFile):
            let remedy = Distribution.current == .fedora ? " " + OptionalPart.videoCodecs.remedy : ""
            return
                "mpv could not play this item: it is cut short, is not video or sound, or needs a codec that this mpv lacks."
                + remedy
        case .exited, .crashed, .outOfTime, .stopped:
            return "mpv could not play this item, and crashed."
        }
    }

    private func setTerminalFocus(_ isFocused: Bool) {
        state.withLock { state in
            state.isTerminalFocused = isFocused
            Self.followFocus(&state, through: control)
        }
    }

    private static func outputOptions(terminal: (columns: Int, rows: Int)) -> [String] {
        let windows = Desktop.current.hasDisplay ? "gpu,wlshm,x11," : ""
        let hasTrueColour = ["truecolor", "24bit"].contains { ThisProcess.environment("COLORTERM") == Array($0.utf8) }
        return [
            "--vo=\(windows)tct", "--vo-tct-width=\(terminal.columns)", "--vo-tct-height=\(terminal.rows)",
            "--vo-tct-256=\(hasTrueColour ? "no" : "yes")", "--sws-allow-zimg=no", "--sws-scaler=area",
        ]
    }

    private static func follow(_ control: File, into state: Monitor<State>, of safe: OpenSafe) {
        var unfinished: [UInt8] = []
        while let bytes = BorrowedStream(control.descriptor).read() {
            var lines = (unfinished + bytes).split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
            unfinished = Array(lines.removeLast().prefix(longestReport))
            let hasMoved = state.withLock { state in
                let before = state.playback.position
                for line in lines { state.playback.receive(line) }
                followFocus(&state, through: control)
                return state.playback.position != before
            }
            if hasMoved { safe.noteActivity() }
        }
    }

    private static func followFocus(_ state: inout State, through control: File) {
        let isWatched = state.isTerminalFocused || state.playback.isWindowFocused
        guard isWatched ? state.isPausedForFocus : !state.isPausedForFocus && !state.playback.isPaused else { return }
        state.isPausedForFocus = !isWatched
        control.send("set pause \(isWatched ? "no" : "yes")")
    }
}

extension File {
    /// Never blocks: a player that has stopped listening loses the line.
    fileprivate func send(_ line: String) {
        let bytes = Array((line + "\n").utf8)
        _ = Glibc.send(descriptor, bytes, bytes.count, Int32(MSG_DONTWAIT | MSG_NOSIGNAL))
    }
}
