import PairSafe
import PairSafeCrypto
import PairSafeSystem

/// Reads one line in an open safe, straight into guarded memory: the keyboard's queue and the line editor wipe nothing.
/// A partner's question waits meanwhile, or the rest of a secret would be typed into it.
struct HeldLine: Sendable {
    private static let capacity: Int = PassphraseText.mostInputBytes + 1
    private static let clearScreen: String = "\u{1b}[H\u{1b}[2J"

    private let label: String
    private let page: [String]?
    private let safe: OpenSafe
    private let isWithdrawn: Reply<Void> = Reply()

    /// With a `page`, that has the screen to itself until the line ends, and the line is echoed.
    init(_ label: String, page: [String]? = nil, safe: OpenSafe) {
        self.label = label
        self.page = page
        self.safe = safe
    }

    /// Nil for an empty line. Throws at Ctrl-C and at a lock.
    func read(on terminal: TerminalFrontEnd) async throws -> Passphrase? {
        let line = Reply<Secret?>()
        defer { isWithdrawn.give(()) }
        await terminal.takeOver { line.give(read(on: $0)) }
        guard let typed = await line.value() ?? nil else { throw PairSafeError.interrupted }
        do {
            return try typed.withBytes(Passphrase.init(bytes:))
        } catch let error as PairSafeError where error.cause == .emptyPassphrase {
            return nil
        }
    }

    private func isWanted(on screen: Screen) -> Bool {
        safe.lockReason == nil && screen.mailbox.prompt != nil && !isWithdrawn.isGiven
    }

    private func read(on lent: RawScreen) -> Secret? {
        let screen = lent.screen
        guard isWanted(on: screen) else { return nil }
        // Keys typed ahead may be a command, which is no guess, or the start of a secret, which is no command.
        _ = screen.keyboard.setAside()
        if let page {
            lent.write(Self.clearScreen)
            page.forEach(screen.terminal.say)
        }
        lent.write(label)
        defer { lent.write(page == nil ? "\n" : Self.clearScreen) }
        var count: Int?
        let buffer = Secret(count: Self.capacity + 1) { count = fill($0, on: lent) }
        return count.map { buffer.slice(0..<$0) }
    }

    private func fill(_ bytes: UnsafeMutablePointer<UInt8>, on lent: RawScreen) -> Int? {
        let (screen, input) = (lent.screen, lent.screen.terminal.input)
        guard let keys = try? File(duplicating: input.descriptor) else { return nil }
        var count = 0
        while isWanted(on: screen) {
            guard input.isReadable else {
                if page == nil, lent.news != nil {
                    lent.write("\r\u{1b}[K")
                    screen.canvas.draw(withBars: false)
                    lent.write(label)
                }
                screen.mailbox.bell.wait(orFor: input, milliseconds: 100)
                continue
            }
            guard (try? keys.readSome(into: .init(start: bytes + count, count: 1))) == 1 else { return nil }
            safe.noteActivity()
            let before = count
            switch Unicode.Scalar(bytes[count]) {
            case "\r", "\n":
                return count
            case Keyboard.controlC:
                return nil
            case Keyboard.controlD, "\u{1a}":
                screen.mailbox.prompt?.lock()
            case "\u{15}":
                count = 0
            case "\u{7f}", "\u{08}":
                while count > 0, bytes[count - 1] & 0xc0 == 0x80 { count -= 1 }
                count = max(count - 1, 0)
            case let key where page != nil:
                guard (" "..."~").contains(key), count < Self.capacity else { continue }
                lent.write(String(key))
                count += 1
            default:
                count = min(count + 1, Self.capacity)
            }
            if page != nil, count < before { lent.write(String(repeating: "\u{08} \u{08}", count: before - count)) }
        }
        return nil
    }
}
