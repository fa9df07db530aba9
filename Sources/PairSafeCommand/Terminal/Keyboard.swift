import PairSafeSystem

/// The keys that have been typed and not yet used. For the screen's thread only.
final class Keyboard {
    static let controlC: Unicode.Scalar = "\u{03}"
    static let controlD: Unicode.Scalar = "\u{04}"
    private static let controlZ: Unicode.Scalar = "\u{1a}"

    /// A question waits for a pause this long, so that fingers in mid-word cannot answer it.
    private static let pause: Duration = .milliseconds(600)

    var typed: ArraySlice<Unicode.Scalar> = []
    private(set) var isClosed: Bool = false
    private var undecoded: [UInt8] = []
    private var lastKeyTime: Duration?
    private let terminal: Terminal
    private let mailbox: ScreenMailbox
    private let interruptions: Interruptions

    init(terminal: Terminal, mailbox: ScreenMailbox, interruptions: Interruptions) {
        self.terminal = terminal
        self.mailbox = mailbox
        self.interruptions = interruptions
    }

    var isResting: Bool { lastKeyTime.map { SystemScheduler().now - $0 >= Self.pause } ?? true }

    /// Sleeps until a key is typed or the desk has news. May return early.
    func wait(milliseconds: Int32?) {
        mailbox.bell.wait(orFor: isClosed ? nil : terminal.input, milliseconds: milliseconds)
        collect()
    }

    /// Takes everything typed so far, including what the terminal still holds.
    func setAside() -> ArraySlice<Unicode.Scalar> {
        collect()
        defer { typed = [] }
        return typed
    }

    private func collect() {
        while !isClosed, terminal.input.isReadable {
            guard let bytes = terminal.input.read() else {
                isClosed = true
                return interruptions.send(.terminate)
            }
            lastKeyTime = SystemScheduler().now
            mailbox.prompt?.noteActivity()
            let keys = decode(bytes)
            typed += keys.filter { $0 != Self.controlZ }
            if keys.contains(Self.controlZ) { interruptions.send(.suspend) }
        }
    }

    /// Drops bytes that are not UTF-8, and keeps a character that is cut short for the next read.
    private func decode(_ bytes: [UInt8]) -> [Unicode.Scalar] {
        undecoded += bytes
        let complete = undecoded.count - unfinishedCharacterLength(at: undecoded)
        defer { undecoded.removeFirst(complete) }
        return String(decoding: undecoded[..<complete], as: UTF8.self).unicodeScalars.filter { $0 != "\u{fffd}" }
    }
}

/// How many bytes at the end are only the start of a UTF-8 character.
func unfinishedCharacterLength(at bytes: [UInt8]) -> Int {
    let continuations = bytes.suffix(3).reversed().prefix { $0 & 0xc0 == 0x80 }.count
    guard let lead = bytes.dropLast(continuations).last, (0xc2...0xf4).contains(lead) else { return 0 }
    return (~lead).leadingZeroBitCount > continuations + 1 ? continuations + 1 : 0
}
