import CLinux
import Glibc

/// A terminal that remembers how it was found, so that any thread can put it back.
package final class Terminal: Sendable {
    package enum Mode: Sendable {
        /// As it was found.
        case normal
        /// Whole lines, not echoed.
        case hiddenLines
        /// Every key at once as plain bytes, Ctrl-C included, not echoed.
        case keys
    }

    private struct State {
        var mode: Mode = .normal
        /// Held only while the mode is not normal.
        var original: termios?
        var isOnAlternateScreen: Bool = false
    }

    package let input: BorrowedStream
    package let output: BorrowedStream
    private let device: File?
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    private init(device: File?) {
        self.device = device
        input = device.map { BorrowedStream($0.descriptor) } ?? .input
        output = device.map { BorrowedStream($0.descriptor) } ?? .errors
    }

    /// Standard input and standard error, if both are a terminal.
    package static func standard() -> Terminal? {
        BorrowedStream.input.isTerminal && BorrowedStream.errors.isTerminal ? Terminal(device: nil) : nil
    }

    /// The terminal that this process runs in the foreground of, wherever its streams lead.
    package static func controlling() -> Terminal? {
        guard let device = try? Folder.current.open(Array("/dev/tty".utf8), flags: O_RDWR) else { return nil }
        return tcgetpgrp(device.descriptor) == getpgrp() ? Terminal(device: device) : nil
    }

    /// Text is UTF-8 whatever the locale says, and libedit and `width` must agree. Call before any thread starts.
    package static func assumeUTF8() {
        if setlocale(LC_CTYPE, "C.UTF-8") == nil { setlocale(LC_CTYPE, "") }
    }

    /// The columns that a character takes, or nil if it is not printable.
    package static func width(of scalar: Unicode.Scalar) -> Int? {
        let width = linux_character_width(scalar.value)
        return width < 0 ? nil : Int(width)
    }

    package var size: (columns: Int, rows: Int) {
        var (columns, rows) = (Int32(0), Int32(0))
        guard linux_terminal_size(output.descriptor, &columns, &rows) == 0, columns > 1, rows > 1 else {
            return (80, 24)
        }
        return (Int(columns), Int(rows))
    }

    package var isInBackground: Bool {
        let foreground = tcgetpgrp(output.descriptor)
        return foreground > 0 && foreground != getpgrp()
    }

    /// A terminal that cannot be written to is closed, and its reader finds that out.
    package func write(_ bytes: UnsafeRawBufferPointer) { try? output.write(bytes) }
    package func write(_ bytes: [UInt8]) { bytes.withUnsafeBytes { write($0) } }
    package func write(_ text: String) { write(Array(text.utf8)) }

    package func setMode(_ mode: Mode) {
        state.withLock { state in
            if state.original == nil, mode != .normal {
                var found = termios()
                if tcgetattr(input.descriptor, &found) == 0 { state.original = found }
            }
            guard let original = state.original else { return }
            var settings = Self.settings(for: mode, from: original)
            _ = try? uninterrupted("tcsetattr") { tcsetattr(input.descriptor, TCSANOW, &settings) }
            state.mode = mode
            if mode == .normal { state.original = nil }
        }
    }

    /// The alternate screen has no scrollback. It is wiped on the way out, for terminals that only pretend to have one.
    package func setAlternateScreen(_ isWanted: Bool) {
        let changes = state.withLock { state in
            defer { state.isOnAlternateScreen = isWanted }
            return state.isOnAlternateScreen != isWanted
        }
        let wipe = "\u{1b}[H\u{1b}[2J"
        if changes { write(isWanted ? "\u{1b}[?1049h" + wipe : wipe + "\u{1b}[?1049l") }
    }

    package func discardInput() { tcflush(input.descriptor, TCIFLUSH) }

    /// Puts the terminal back. What was being typed for this program is not left for the shell.
    package func restore() {
        if state.withLock({ $0.mode != .normal }) { discardInput() }
        setMode(.normal)
        setAlternateScreen(false)
    }

    /// Gives the terminal its usual settings for the length of `body`.
    package func lend(_ body: () -> Void) {
        let (mode, wasOnAlternateScreen) = state.withLock { ($0.mode, $0.isOnAlternateScreen) }
        restore()
        body()
        setMode(mode)
        setAlternateScreen(wasOnAlternateScreen)
    }

    private static func settings(for mode: Mode, from original: termios) -> termios {
        var settings = original
        switch mode {
        case .normal:
            break
        case .hiddenLines:
            settings.c_lflag = settings.c_lflag & ~tcflag_t(ECHO | ECHONL) | tcflag_t(ICANON | ISIG)
            settings.c_iflag |= tcflag_t(ICRNL | IUTF8)
            // Ctrl-\ would end the process with the echo still off.
            withUnsafeMutableBytes(of: &settings.c_cc) { $0[Int(VQUIT)] = 0 }
        case .keys:
            settings.c_lflag &= ~tcflag_t(ECHO | ICANON | ISIG | IEXTEN)
            // Ctrl-S would freeze the screen with an open safe on it.
            settings.c_iflag &= ~tcflag_t(IXON)
            withUnsafeMutableBytes(of: &settings.c_cc) { ($0[Int(VMIN)], $0[Int(VTIME)]) = (1, 0) }
        }
        return settings
    }
}
