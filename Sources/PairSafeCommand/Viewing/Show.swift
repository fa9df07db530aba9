import PairSafe
import PairSafeSystem

/// Runs a scene on the lent screen: takes keys, follows focus and size, and draws the status line. It gives the screen
/// back for a partner's question, and can then be run again. Only `cancel` may be called while it runs.
final class Show: @unchecked Sendable {
    enum Ending: Sendable {
        case requested(SceneRequest)
        case questioned
    }

    private static let answerPatience: Duration = .milliseconds(250)

    private let safe: OpenSafe
    private let scene: any Scene
    private let watcher: SafeWatcher
    private let bell: WakeUpPipe
    private let isCancelled: Monitor<Bool> = Monitor(false, on: SystemScheduler())
    private var graphics: Graphics

    private var hasRun: Bool = false
    private var hasFocus: Bool = true
    /// The message that the person has seen and pressed a key over.
    private var oldNews: String?
    private var lastMessage: String?
    private var failure: String?
    /// Typed while the scene was still carrying out an earlier key.
    private var waitingKeys: ArraySlice<RawScreen.Key> = []
    private var redrawAfter: Duration?

    init(safe: OpenSafe, scene: any Scene, graphics: Graphics, watcher: SafeWatcher, bell: WakeUpPipe) {
        self.graphics = graphics
        self.safe = safe
        self.scene = scene
        self.watcher = watcher
        self.bell = bell
    }

    func cancel() {
        isCancelled.withLock { $0 = true }
        bell.ring()
    }

    /// Puts a failure in the status line until a key is pressed.
    func report(_ error: PairSafeError) { failure = error.message }

    func run(on lent: RawScreen) -> Ending {
        let isFirstRun = !hasRun
        hasRun = true
        // Focus is not reported while the screen is given back. Someone who has just pressed a key is there.
        if !isFirstRun { hasFocus = !lent.screen.keyboard.isResting }
        if isFirstRun { askAboutGraphics(on: lent.screen) }
        let method = graphics.painter(measuredCell: nil).method
        let stage = Stage(terminal: lent.screen.terminal, method: method) { [safe] in safe.lockReason != nil }
        return lent.watchingFocus {
            defer { stage.clear() }
            // What a key does depends on the layout, so one that was typed ahead waits for the first frame.
            if isFirstRun, let ending = draw(on: stage, lent) { return ending }
            while !lent.isLocking, !isCancelled.withLock({ $0 }) {
                if lent.isQuestionWaiting { return .questioned }
                if let ending = takeInput(on: lent) ?? passOnKeys(on: lent) { return ending }
                if let items = watcher.takeChangedItems() { scene.follow(items) }
                if let ending = draw(on: stage, lent) { return ending }
                if !lent.isLocking { lent.wait(milliseconds: redrawAfter.map { Int32($0 / .milliseconds(1)) + 1 }) }
            }
            return .requested(.leave)
        }
    }

    private func draw(on stage: Stage, _ lent: RawScreen) -> Ending? {
        let (size, painter) = (lent.size, graphics.painter(measuredCell: lent.screen.terminal.cell))
        let area = Box(left: 0, top: 0, width: size.columns, height: size.rows - 1)
        let frame = hasFocus ? scene.frame(in: area, painter: painter) : cover(area)
        if let request = frame.request { return .requested(request) }
        redrawAfter = frame.redrawAfter
        // What a key has brought about takes the place of news of how that was going.
        if exchange(&lastMessage, with: frame.message) != frame.message, frame.message != nil { oldNews = lent.news }
        let news = hasFocus ? (lent.news != oldNews ? lent.news : failure) ?? frame.message : nil
        // Writing in the very last cell would scroll some terminals.
        let line = Box(left: 0, top: size.rows - 1, width: size.columns - 1, height: 1)
        let status = Self.statusLine(for: frame, news: news, presence: watcher.presence, width: line.size.width)
        stage.show(frame.panels.merging([line: .rows([status], .inverse)]) { $1 })
        return nil
    }

    /// Keys that are typed meanwhile keep their turn.
    private func askAboutGraphics(on screen: Screen) {
        screen.terminal.write(graphics.questions)
        let (keyboard, deadline) = (screen.keyboard, SystemScheduler().now + Self.answerPatience)
        var keys: [Unicode.Scalar] = []
        while !graphics.hasAnswered, SystemScheduler().now < deadline {
            let before = keyboard.typed
            switch ViewerInput.take(from: &keyboard.typed, isRestExpected: true) {
            case .report(let report): graphics.note(report)
            case .key, .focus: keys += before.dropLast(keyboard.typed.count)
            case nil: keyboard.wait(milliseconds: 10)
            }
        }
        keyboard.typed = keys + keyboard.typed
    }

    private func takeInput(on lent: RawScreen) -> Ending? {
        while let input = lent.takeInput() {
            switch input {
            case .key(.character(Keyboard.controlC)):
                return .requested(.leave)
            case .key(let key):
                (hasFocus, oldNews, failure) = (true, lent.news, nil)
                waitingKeys.append(key)
                if let ending = passOnKeys(on: lent) { return ending }
            case .focus(let isGained):
                hasFocus = isGained
            case .report:
                break
            }
        }
        return nil
    }

    private func passOnKeys(on lent: RawScreen) -> Ending? {
        while scene.settle(), let key = waitingKeys.popFirst() {
            guard let request = scene.handle(key) else { continue }
            // What was typed after a key that leaves belongs to whoever reads next.
            for case .character(let typed) in exchange(&waitingKeys, with: []).reversed() {
                lent.screen.keyboard.typed.insert(typed, at: lent.screen.keyboard.typed.startIndex)
            }
            return .requested(request)
        }
        return nil
    }

    private func cover(_ area: Box) -> SceneFrame {
        SceneFrame(panels: [area: .note("Covered until this terminal has the focus, or a key is pressed.", in: area)])
    }

    /// Where room is short the keys go first, then the start of the name. The partner's presence stays.
    static func statusLine(for frame: SceneFrame, news: String?, presence: String, width: Int) -> String {
        let room = max(1, width - displayWidth(presence) - 4)
        var left = shortened(frame.name, to: max(12, room - displayWidth(frame.details) - 2)) + "  " + frame.details
        let spare = room - displayWidth(left)
        if let keys = [frame.keys, frame.fewestKeys].first(where: { spare - displayWidth($0) >= 2 }) {
            left += String(repeating: " ", count: spare - displayWidth(keys)) + keys
        }
        return " " + padded(wrapped(news ?? left, to: room)[0], to: room) + "  " + presence
    }
}
