import CClipboard
import PairSafe
import PairSafeCrypto
import PairSafeSystem

/// One note on the clipboard. Nothing else holds its text: each paste asks this process, until that stops answering.
package final class ClipboardCopy: @unchecked Sendable {
    package static let lifetime: Duration = .seconds(30)
    private static let glanceMilliseconds: Int32 = 20

    private let clipboard: OpaquePointer

    /// Fails before the partner is asked in vain. Blocks.
    package init() throws(PairSafeError) {
        guard let clipboard = clipboard_connect() else {
            throw PairSafeError(
                .failed, "no-clipboard",
                "There is no clipboard here: \"copy\" needs a desktop with X11 or XWayland. Nothing was copied.")
        }
        self.clipboard = clipboard
    }

    deinit { clipboard_close(clipboard) }

    /// Asks the partner. The text stays until its time is up, the safe locks or export is turned off.
    package func offer(_ item: Item, from safe: OpenSafe) async throws {
        let (content, permit) = try await safe.exportWhole(item)
        guard let text = content.withBytes(Self.textToPaste) else {
            throw PairSafeError(.failed, "not-a-note", "\(readable(item.name)) is not a text. Nothing was copied.")
        }
        guard clipboard_take(clipboard) else {
            throw PairSafeError(.failed, "no-clipboard", "The desktop did not take the text. Nothing was copied.")
        }
        let clock = SystemScheduler()
        let end = clock.now + Self.lifetime
        clock.spawn("clipboard") { [self, weak safe] in
            while clock.now < end, permit.isValid, safe.map({ $0.lockReason == nil }) == true,
                text.withBytes({ clipboard_serve(clipboard, $0.baseAddress, $0.count, Self.glanceMilliseconds) })
            {}
        }
    }

    /// A single line loses its line end, which would send a form before its time.
    private static func textToPaste(_ bytes: UnsafeRawBufferPointer) -> Secret? {
        guard isUTF8(bytes), !bytes.contains(0) else { return nil }
        let line = bytes.prefix { $0 != UInt8(ascii: "\n") && $0 != UInt8(ascii: "\r") }
        let isOneLine = [[], [0x0a], [0x0d, 0x0a]].contains { bytes.dropFirst(line.count).elementsEqual($0) }
        return Secret(copying: isOneLine ? .init(rebasing: line) : bytes)
    }

    private static func isUTF8(_ bytes: UnsafeRawBufferPointer) -> Bool {
        !transcode(bytes.makeIterator(), from: UTF8.self, to: UTF8.self, stoppingOnError: true) { _ in }
    }
}
