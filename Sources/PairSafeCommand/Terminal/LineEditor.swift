import CEditLine
import Glibc
import PairSafeSystem

/// Where a line editor gets its keys and completions.
protocol LineSource: AnyObject {
    /// Blocks for a key. Nil abandons the line.
    func nextKey() -> Unicode.Scalar?

    /// Nil if Tab has nothing to offer.
    func complete(_ lineBeforeCursor: [UInt8]) -> Completion?
}

/// libedit, fed one key at a time. It reads no `.editrc`, and its history is never in a file. For one thread only.
final class LineEditor {
    /// An unfinished line.
    struct Draft {
        var text: [Unicode.Scalar] = []
        var cursor: Int = 0
    }

    static let keyThatEndsSearch: Unicode.Scalar = "\u{07}"

    private static let bindings: KeyValuePairs<String, String> = [
        "^I": "complete", "^R": "em-inc-search-prev", "^W": "ed-delete-prev-word",
        "\\e[3~": "ed-delete-next-char", "\\e[1~": "ed-move-to-beg", "\\e[4~": "ed-move-to-end",
        "\\e[1;5C": "em-next-word", "\\e[1;5D": "ed-prev-word", "\\e[5~": "ed-search-prev-history",
        "\\e[6~": "ed-search-next-history", "^V": "ed-unassigned",
    ]

    private let terminal: Terminal
    private let editor: OpaquePointer
    private let output: UnsafeMutablePointer<FILE>
    private let complaints: UnsafeMutablePointer<FILE>
    private let commandHistory: OpaquePointer
    private let emptyHistory: OpaquePointer
    private var prompt: [Unicode.Scalar] = []
    private var widePrompt: UnsafeMutablePointer<wchar_t>?
    private var source: (any LineSource)?
    private var draftToRestore: Draft?
    private var isAbandoned: Bool = false
    private var columns: Int

    /// Nil if memory or descriptors have run out. The terminal must already be in `keys` mode.
    init?(terminal: Terminal) {
        let copy = fcntl(terminal.output.descriptor, F_DUPFD_CLOEXEC, 3)
        guard let output = fdopen(copy, "w"), let complaints = fopen("/dev/null", "we"),
            let commandHistory = history_winit(), let emptyHistory = history_winit()
        else { return nil }
        // One write for each redraw, or the line flickers.
        setvbuf(output, nil, _IOFBF, 1 << 16)
        guard
            let editor = el_init_fd(
                "pairsafe", complaints, output, complaints, terminal.input.descriptor, copy, fileno(complaints))
        else { return nil }
        (self.terminal, self.editor, self.output, self.complaints) = (terminal, editor, output, complaints)
        (self.commandHistory, self.emptyHistory, columns) = (commandHistory, emptyHistory, terminal.size.columns)
        editline_configure(
            editor, Unmanaged.passUnretained(self).toOpaque(), { LineEditor.owner(of: $0)?.widePrompt },
            { LineEditor.owner(of: $0)?.readKey(into: $1) ?? 0 },
            { editor, _ in UInt8(LineEditor.owner(of: editor)?.completeWord() ?? CC_ERROR) })
        editline_keep_keys_raw(editor)
        editline_limit_history(commandHistory, 1_000)
        for (key, action) in Self.bindings { editline_bind(editor, key, action) }
    }

    deinit {
        el_end(editor)
        history_wend(commandHistory)
        history_wend(emptyHistory)
        fclose(output)
        fclose(complaints)
        widePrompt?.deallocate()
    }

    /// A search through the history hangs below the line, after a newline.
    var isSearching: Bool { draft.text.contains("\n") }

    /// Nil if the source abandons the line. `prompt` must be escaped already.
    func readLine(prompt: String, draft: Draft, keepsHistory: Bool, from source: any LineSource) -> String? {
        self.prompt = Array(prompt.unicodeScalars)
        let wide = Self.wide(self.prompt)
        widePrompt?.deallocate()
        widePrompt = .allocate(capacity: wide.count)
        widePrompt?.initialize(from: wide, count: wide.count)
        (self.source, draftToRestore, isAbandoned) = (source, draft.text.isEmpty ? nil : draft, false)
        defer { self.source = nil }
        editline_use_history(editor, keepsHistory ? commandHistory : emptyHistory)
        followSize()
        var count: Int32 = 0
        let line = el_wgets(editor, &count)
        fflush(output)
        guard let line, !isAbandoned else { return nil }
        let text = Self.scalars(line, count: Int(count)).filter { $0 != "\n" }
        if keepsHistory, text.contains(where: { $0 != " " }) { editline_remember(commandHistory, Self.wide(text)) }
        return String(String.UnicodeScalarView(text))
    }

    /// How many rows the cursor is below the prompt's first, by libedit's own rules of layout.
    var cursorRow: Int {
        let line = draft
        var (row, column) = (0, 0)
        for scalar in prompt + line.text.prefix(line.cursor) {
            if scalar == "\n" {
                (row, column) = (row + 1, 0)
                continue
            }
            let printable = Terminal.width(of: scalar)
            if let printable, column + printable > columns { (row, column) = (row + 1, 0) }
            column += printable ?? (scalar == "\t" ? 8 - column % 8 : scalar.value < 0x100 ? 2 : 7)
            (row, column) = (row + column / columns, column % columns)
        }
        return row
    }

    /// Writes bytes that leave the cursor at the start of an empty row, and draws the line there.
    func redraw(after bytes: [UInt8]) {
        fwrite(bytes, 1, bytes.count, output)
        followSize()
        editline_redraw(editor)
    }

    var hasBeenResized: Bool { terminal.size.columns != columns }

    private func followSize() {
        guard hasBeenResized else { return }
        columns = terminal.size.columns
        el_resize(editor)
    }

    /// The line so far.
    var draft: Draft {
        guard let line = el_wline(editor)?.pointee, let start = line.buffer, let cursor = line.cursor,
            let end = line.lastchar
        else { return Draft() }
        return Draft(text: Self.scalars(start, count: end - start), cursor: cursor - start)
    }

    private func readKey(into key: UnsafeMutablePointer<wchar_t>?) -> Int32 {
        // libedit empties its line on the way in, so this is the first chance to fill it.
        if let draft = draftToRestore.take() {
            let row = cursorRow
            el_winsertstr(editor, Self.wide(draft.text))
            el_cursor(editor, Int32(clamping: draft.cursor - draft.text.count))
            redraw(after: erasing(rowsAbove: row))
        }
        guard !isAbandoned, let scalar = source?.nextKey() else {
            isAbandoned = true
            return 0
        }
        key?.pointee = wchar_t(scalar.value)
        return 1
    }

    private func completeWord() -> Int32 {
        let line = draft
        let before = Array(String(String.UnicodeScalarView(line.text.prefix(line.cursor))).utf8)
        guard let completion = source?.complete(before) else { return CC_REFRESH_BEEP }
        guard let replacement = completion.replacement else { return CC_REFRESH }
        let replaced = String(decoding: before[completion.start...], as: UTF8.self).unicodeScalars.count
        el_deletestr(editor, Int32(clamping: replaced))
        el_winsertstr(editor, Self.wide(Array(replacement.unicodeScalars)))
        return CC_REFRESH
    }

    private static func owner(of editor: OpaquePointer?) -> LineEditor? {
        editline_owner(editor).map { Unmanaged<LineEditor>.fromOpaque($0).takeUnretainedValue() }
    }

    private static func wide(_ text: [Unicode.Scalar]) -> [wchar_t] { text.map { wchar_t($0.value) } + [0] }

    private static func scalars(_ start: UnsafePointer<wchar_t>, count: Int) -> [Unicode.Scalar] {
        UnsafeBufferPointer(start: start, count: max(0, count)).map {
            Unicode.Scalar(UInt32(truncatingIfNeeded: $0)) ?? "\u{fffd}"
        }
    }
}

/// Moves to the start of the row that many above the cursor, and erases from there down.
func erasing(rowsAbove count: Int) -> [UInt8] {
    // Erasing down from the top left corner makes some terminals copy the screen into their scrollback first.
    Array(("\r" + (count > 0 ? "\u{1b}[\(count)A" : "") + " \u{1b}[J\r").utf8)
}
