import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem

/// Plays one item of video or sound.
struct PlayerView {
    let safe: OpenSafe
    let item: Item
    let start: Int

    /// Returns at the end of the item, on `q`, and at the lock. Playing pauses while a partner's question is asked.
    func show(on frontEnd: any FrontEnd) async throws {
        guard let terminal = frontEnd as? TerminalFrontEnd else {
            throw PairSafeError(.failed, "needs-terminal", "Playing needs a terminal.")
        }
        let watcher = SafeWatcher(
            safe: safe, changes: ChangeStream(of: safe, following: [.transit, .link, .items]), bell: terminal.bell
        ) { _ in [] }
        let made = Reply<Result<PlayerScreen, any Error>>()
        await terminal.takeOver { lent in
            made.give(Result { try PlayerScreen(item, from: start, of: safe, on: lent, watcher: watcher) })
        }
        guard let screen = try await made.value()?.get() else { return }
        await terminal.takeOverUntilFinished { lent in lent.watchingFocus { screen.run(on: lent) } }
        // At the lock the player's reads fail, and it may give up before it is killed.
        do { try screen.player.close() } catch { if safe.lockReason == nil { throw error } }
    }
}

/// Passes keys and focus to the player, and draws its blocks and a status line. Only the screen's thread uses it.
private final class PlayerScreen: @unchecked Sendable {
    private static let frameMilliseconds: Int32 = 30
    private static let keys: String = "Space: pause  Arrows: seek  q: back"

    let player: Player
    private let safe: OpenSafe
    private let name: String
    private let watcher: SafeWatcher
    private let picture: Monitor<BlockPicture>
    private var room: (columns: Int, rows: Int)
    private var hasFocus: Bool = true
    private var status: String = ""
    /// The message that the person has seen and pressed a key over.
    private var oldNews: String?

    init(_ item: Item, from start: Int, of safe: OpenSafe, on lent: RawScreen, watcher: SafeWatcher) throws {
        (self.safe, self.watcher, name, room) = (safe, watcher, readable(item.name), Self.room(on: lent))
        picture = Monitor(BlockPicture(size: room), on: SystemScheduler())
        player = try Player(item, from: start, of: safe, terminal: room) { [picture] bytes in
            picture.withLock { $0.receive(bytes) }
        }
    }

    /// Returns false if it only gives way to a question.
    func run(on lent: RawScreen) -> Bool {
        clear(lent)
        defer { clear(lent) }
        // Someone who has just answered a question is there.
        if !lent.screen.keyboard.isResting { setFocus(true, on: lent) }
        while safe.lockReason == nil, !player.hasEnded, takeInput(on: lent) {
            if lent.isQuestionWaiting {
                setFocus(false, on: lent)
                return false
            }
            if room != Self.room(on: lent) { redraw(on: lent) }
            draw(on: lent)
            lent.wait(milliseconds: Self.frameMilliseconds)
        }
        return true
    }

    /// Returns false to leave.
    private func takeInput(on lent: RawScreen) -> Bool {
        while let input = lent.takeInput() {
            switch input {
            case .focus(let isGained):
                setFocus(isGained, on: lent)
            case .key(let key):
                let action = Self.action(for: key)
                if action == .quit { return false }
                // The key that takes the cover off does nothing else.
                if hasFocus, let action { player.perform(action) }
                setFocus(true, on: lent)
                oldNews = lent.news
            case .report:
                break
            }
        }
        return !lent.isLocking
    }

    private func setFocus(_ isGained: Bool, on lent: RawScreen) {
        guard isGained != hasFocus else { return }
        hasFocus = isGained
        guard isGained else {
            player.pause()
            return clear(lent)
        }
        redraw(on: lent)
        player.resume()
    }

    private func redraw(on lent: RawScreen) {
        room = Self.room(on: lent)
        clear(lent)
        picture.withLock { $0 = BlockPicture(size: room) }
        player.redraw(in: room)
    }

    private func clear(_ lent: RawScreen) {
        lent.write("\u{1b}[0m\u{1b}[H\u{1b}[2J")
        status = ""
    }

    private func draw(on lent: RawScreen) {
        // A slow terminal takes long over a frame, so the lock is looked for between rows.
        for row in picture.withLock({ $0.takeChanges() }) where hasFocus && safe.lockReason == nil {
            lent.screen.terminal.write(row)
        }
        let frame = SceneFrame(
            panels: [:], name: hasFocus ? name : "Covered", details: Self.summary(of: player.playback),
            keys: hasFocus ? Self.keys : "Any key: go on")
        let (news, width) = (hasFocus && lent.news != oldNews ? lent.news : nil, room.columns - 1)
        let line = Show.statusLine(for: frame, news: news, presence: watcher.presence, width: width)
        guard line != status else { return }
        status = line
        lent.write("\u{1b}[\(room.rows + 1);1H\u{1b}[7m\(wrapped(line, to: width)[0])\u{1b}[0m\u{1b}[K")
    }

    private static func room(on lent: RawScreen) -> (columns: Int, rows: Int) {
        (lent.size.columns, lent.size.rows - 1)
    }

    private static func action(for key: RawScreen.Key) -> Player.Action? {
        switch key {
        case .character("q"), .character("Q"), .character(Keyboard.controlC), .escape: .quit
        case .character(" "), .character("p"): .togglePause
        case .left: .back
        case .right: .forward
        case .down, .pageDown: .farBack
        case .up, .pageUp: .farForward
        case .home: .toStart
        case .end: .nearEnd
        case .character("-"): .quieter
        case .character("+"): .louder
        case .character("m"): .toggleSound
        case .character("f"): .toggleFullScreen
        case .character, .redraw: nil
        }
    }

    private static func summary(of playback: Playback) -> String {
        guard let position = playback.position else { return "starting" }
        let times = [position, playback.duration].compactMap { $0.map { clockTime(seconds: Int($0)) } }.joined(
            separator: " / ")
        return (playback.isPaused ? "paused " : "playing ") + times
            + (playback.lacksSoundDevice ? "  (no sound device)" : "")
    }

}
