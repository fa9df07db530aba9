import PairSafe
import PairSafeBrowsing

/// `copy`.
struct CopyCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func copy(_ word: Word) async throws {
        let item = try ItemTree.onlyItem(named: word, in: safe, for: frontEnd)
        guard item.size <= NoteText.mostBytes else {
            throw PairSafeError(
                .failed, "not-a-note",
                "\"copy\" takes a note, and \(readable(item.name)) is too long. \"export\" copies items to a folder.")
        }
        try await onOwnThread { try ClipboardCopy() }.offer(item, from: safe)
        let seconds = Int(ClipboardCopy.lifetime.components.seconds)
        frontEnd.show(
            Output(
                JSONEvent("copied", ["name": readable(item.name), "seconds": seconds]),
                ["\(readable(item.name)) is on the clipboard for \(seconds) seconds, or until the safe locks."]))
    }
}

extension ItemTree {
    static func onlyItem(named word: Word, in safe: OpenSafe, for frontEnd: any FrontEnd) throws -> Item {
        var tree = try ItemTree(of: safe, naming: [word], for: frontEnd)
        let items = try tree.select([word])
        guard items.count == 1 else {
            throw PairSafeError(
                .failed, "ambiguous-item", "\(word.text) names \(counted(items.count, "item")). Name one.")
        }
        return items[0]
    }
}
